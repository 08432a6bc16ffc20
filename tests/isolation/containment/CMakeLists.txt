add_subdirectory(weakened)

paddock_test(containment PRIVATE paddock_test_cli_support paddock_isolation_helper PkgConfig::seccomp)
add_dependencies(test-containment weakened-helper)
target_compile_definitions(test-containment PRIVATE WEAKENED_HELPER="$<TARGET_FILE:weakened-helper>")
paddock_test_as_root(containment "Calls.*:Secrets.*:Kernel.*:Nested.*:Doctor.PassesAndLeavesNothing:Layers.Cgroup")
