paddock_test(protection PRIVATE paddock_test_cli_support)
# Root can usually write cgroups, and the tests' ordinary user cannot, so both ways are covered.
paddock_test_as_root(protection "Limits.*:Files.*")
