paddock_library(policy_model
  PUBLIC paddock_base_sys
  PRIVATE paddock_base_digest paddock_base_resources paddock_base_text fmt::fmt tomlplusplus::tomlplusplus)
