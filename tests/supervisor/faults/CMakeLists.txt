paddock_test(faults PRIVATE paddock_test_cli_support paddock_base_digest paddock_record_database)
add_dependencies(test-faults paddock-test-faults)
# Root can usually write cgroups, and the tests' ordinary user cannot.
paddock_test_as_root(faults "Kills.*")
