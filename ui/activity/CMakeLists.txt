paddock_library(ui_activity MOC PUBLIC paddock_ui_common)
