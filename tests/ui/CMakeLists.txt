paddock_test(ui PRIVATE paddock_test_ui_support paddock_ui_activity paddock_ui_automation paddock_ui_changes
             paddock_ui_history paddock_ui_launch paddock_ui_overview paddock_ui_requests paddock_ui_sandbox
             paddock_ui_shell paddock_ui_terminal paddock_ui_policy paddock_policy Qt6::Network)
add_dependencies(test-ui apps translations)
# The window looks for the daemon beside its own program.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
file(CREATE_LINK ../bin/paddockd "${PROJECT_BINARY_DIR}/test-bin/paddockd" SYMBOLIC)
