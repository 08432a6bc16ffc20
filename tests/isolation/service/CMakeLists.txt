paddock_test(service PRIVATE paddock_test_main paddock_isolation_wire Threads::Threads)
add_dependencies(test-service paddock-helper paddock-init)

# Two ordinary users take real root to set up, so whether the service is tested is settled when ctest runs.
set(as_root "${CMAKE_CURRENT_BINARY_DIR}/as_root.cmake")
file(GENERATE OUTPUT "${as_root}" INPUT as_root.cmake.in)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${as_root}")
