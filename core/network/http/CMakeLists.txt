paddock_library(network_http
  PUBLIC paddock_network_gate
  PRIVATE paddock_network_secrets Boost::boost fmt::fmt OpenSSL::SSL)
# Asio and Beast are parsed once.
set_target_properties(paddock_network_http PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
