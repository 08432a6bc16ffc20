paddock_test(review PRIVATE paddock_test_main paddock_test_overlay paddock_review PkgConfig::seccomp Threads::Threads)
