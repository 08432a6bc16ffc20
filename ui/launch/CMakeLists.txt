paddock_library(ui_launch MOC PUBLIC paddock_ui_state)
