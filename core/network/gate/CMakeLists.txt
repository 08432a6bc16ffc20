paddock_library(network_gate
  PUBLIC paddock_policy_model
  PRIVATE Boost::boost fmt::fmt PkgConfig::mnl Threads::Threads)
# Nearly every file includes Asio, so parse it once.
set_target_properties(paddock_network_gate PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
if(PADDOCK_SANITIZE STREQUAL "thread" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Asio has fences, which ThreadSanitizer ignores. The gate's threads meet only through mutexes.
  target_compile_options(paddock_network_gate PUBLIC -Wno-tsan)
endif()
