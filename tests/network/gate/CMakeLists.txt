paddock_test(gate
  PRIVATE paddock_test_main paddock_isolation_helper paddock_network_gate Boost::boost Threads::Threads)
set_target_properties(test-gate PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
