paddock_library(policy PUBLIC paddock_sys PRIVATE paddock_text paddock_digest fmt::fmt tomlplusplus::tomlplusplus)
