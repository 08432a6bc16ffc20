paddock_test(ui
  PRIVATE paddock_test_ui_support paddock_test_forge_support
    paddock_api_types paddock_policy_model paddock_ui_activity paddock_ui_launch
    paddock_ui_pages paddock_ui_policy paddock_ui_requests paddock_ui_review paddock_ui_turns paddock_ui_window Qt6::Network)
add_dependencies(test-ui apps translations)
# The window looks for the daemon beside its own program.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
file(CREATE_LINK ../bin/paddockd "${PROJECT_BINARY_DIR}/test-bin/paddockd" SYMBOLIC)
