paddock_test(review-cli PRIVATE paddock_test_cli_support)
paddock_test_as_root(review-cli "Renames.*:Days.*")
paddock_test_new_git(matrix_test.cpp from_commit_test.cpp)
