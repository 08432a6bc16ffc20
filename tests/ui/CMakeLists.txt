paddock_test(ui PRIVATE paddock_test_ui_support paddock_ui_activity paddock_ui_automation paddock_ui_changes paddock_ui_history paddock_ui_launch paddock_ui_requests
             paddock_ui_sandbox paddock_ui_shell Qt6::Network)
add_dependencies(test-ui apps translations)
