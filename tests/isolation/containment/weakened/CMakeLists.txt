# Not one of the programs that users get: it is neither in bin/ nor installed.
add_executable(weakened-helper)
_paddock_setup(weakened-helper PRIVATE paddock_isolation_helper)
set_target_properties(weakened-helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
