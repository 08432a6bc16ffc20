paddock_test(record PRIVATE paddock_test_cli_support paddock_digest paddock_policy paddock_store)
paddock_test_as_root(record "PathGrants.AFolder*:CommandRules.AnAskedCommand*")
