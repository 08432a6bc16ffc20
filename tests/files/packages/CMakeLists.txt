# locks/ has what npm 11, pnpm 7 to 9, Yarn 1 and 4, uv, Cargo and Go wrote for one project of made-up packages.
paddock_test(packages PRIVATE paddock_files_package_parsers GTest::gtest_main)
target_compile_definitions(test-packages PRIVATE PADDOCK_LOCKS="${CMAKE_CURRENT_SOURCE_DIR}/locks")
