paddock_library(ui_state MOC PUBLIC paddock_ui_common)
