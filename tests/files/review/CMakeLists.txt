paddock_test(review
  PRIVATE paddock_test_main paddock_test_overlay paddock_base_digest paddock_files_git_work paddock_files_snapshots paddock_files_transfer
    PkgConfig::seccomp Threads::Threads)
add_dependencies(test-review paddock-worker)
