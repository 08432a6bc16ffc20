paddock_test(ui_terminal PRIVATE paddock_test_ui_support paddock_ui_viewers)
add_dependencies(test-ui_terminal paddock paddockd paddock-helper paddock-init)
