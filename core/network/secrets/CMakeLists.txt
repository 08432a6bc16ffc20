paddock_library(network_secrets
  PUBLIC paddock_isolation_wire paddock_policy_model
  PRIVATE paddock_base_digest paddock_files_tree fmt::fmt OpenSSL::Crypto)
