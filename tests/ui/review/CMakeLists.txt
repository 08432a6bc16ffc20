paddock_test(ui_changes PRIVATE paddock_test_ui_support paddock_ui_review)
add_dependencies(test-ui_changes paddock paddockd paddock-helper paddock-init paddock-gui)
