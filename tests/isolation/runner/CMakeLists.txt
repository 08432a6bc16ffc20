add_subdirectory(subverted)

paddock_test(runner PRIVATE paddock_test_cli_support paddock_supervisor_backend paddock_supervisor_runner)
add_dependencies(test-runner subverted-runner)
target_compile_definitions(test-runner PRIVATE SUBVERTED_RUNNER="$<TARGET_FILE:subverted-runner>")
if(PADDOCK_SANITIZE)
  target_compile_definitions(test-runner PRIVATE PADDOCK_SANITIZED)
endif()
paddock_test_as_root(runner "Reach.*:Confining.*")
