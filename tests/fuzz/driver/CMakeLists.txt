add_executable(paddock-fuzz)
_paddock_setup(paddock-fuzz PRIVATE paddock_fuzz_targets paddock_base_sys)
target_link_options(paddock-fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(paddock-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
