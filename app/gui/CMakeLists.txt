paddock_program(paddock-gui PRIVATE paddock_ui_shell)
target_compile_definitions(paddock-gui PRIVATE PADDOCK_VERSION="${PROJECT_VERSION}")
