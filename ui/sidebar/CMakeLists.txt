paddock_library(ui_sidebar MOC PUBLIC paddock_ui_state)
