paddock_library(policy PUBLIC paddock_sys PRIVATE paddock_text paddock_digest paddock_resources fmt::fmt tomlplusplus::tomlplusplus)
