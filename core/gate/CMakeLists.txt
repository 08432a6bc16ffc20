paddock_library(gate PUBLIC paddock_policy PRIVATE paddock_text Boost::boost PkgConfig::mnl Threads::Threads)
# Nearly every file includes Asio, so parse it once.
set_target_properties(paddock_gate PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
