paddock_library(policy_model
  PUBLIC paddock_api_types
  PRIVATE paddock_base_digest paddock_base_resources fmt::fmt tomlplusplus::tomlplusplus)
