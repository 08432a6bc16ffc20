paddock_test(record
  PRIVATE paddock_test_cli_support paddock_base_digest paddock_policy_model paddock_record_database)
paddock_test_as_root(record "PathGrants.AFolder*:CommandRules.AnAskedCommand*")
