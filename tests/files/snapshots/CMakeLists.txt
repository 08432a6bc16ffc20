paddock_test(snapshots PRIVATE paddock_test_cli_support)
# Root has a cgroup's freezer where an ordinary user may have none.
paddock_test_as_root(snapshots "Suspend.*")
