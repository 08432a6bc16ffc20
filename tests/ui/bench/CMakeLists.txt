# A measuring program, not a test: see docs/internals/performance.md. It is built with the tests, since the lint needs that.
add_executable(bench-window)
_paddock_setup(bench-window
  PRIVATE paddock_test_ui_support paddock_record_database paddock_ui_activity paddock_ui_review
    paddock_ui_window GTest::gtest GTest::gmock)
set_target_properties(bench-window PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
add_dependencies(bench-window apps)
