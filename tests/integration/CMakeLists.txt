paddock_test(integration PRIVATE paddock_test_cli_support Qt6::WebSockets SQLite::SQLite3 paddock_digest)
paddock_test_as_root(integration "MainJob.*:Demo.*")
