paddock_test(integration PRIVATE paddock_test_cli_support paddock_store paddock_digest)
paddock_test_as_root(integration "MainJob.*:Demo.*")
