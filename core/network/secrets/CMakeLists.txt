paddock_library(network_secrets
  PUBLIC paddock_isolation_wire paddock_policy_model
  PRIVATE paddock_base_digest paddock_base_text fmt::fmt OpenSSL::Crypto)
