# Confined as the workers are. It lies beside the programs, where the tests' user can reach it.
add_executable(paddock-test-worker)
_paddock_setup(paddock-test-worker PRIVATE paddock_base_serving)
add_library(paddock_test_attempts INTERFACE)
target_include_directories(paddock_test_attempts INTERFACE "${PROJECT_BINARY_DIR}/layers/paddock-test-worker")
add_dependencies(paddock_test_attempts paddock-test-worker)
