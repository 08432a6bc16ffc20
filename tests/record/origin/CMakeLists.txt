paddock_test(origin PRIVATE paddock_record_audit GTest::gtest_main)
