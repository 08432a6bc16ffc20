paddock_library(http PUBLIC paddock_gate PRIVATE paddock_protocol paddock_text Boost::boost fmt::fmt OpenSSL::SSL)
# Asio and Beast are parsed once.
set_target_properties(paddock_http PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
