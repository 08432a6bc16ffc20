paddock_test(integration PRIVATE paddock_test_cli_support paddock_base_digest paddock_record_database)
paddock_test_as_root(integration "MainJob.*:Demo.*")
