paddock_library(ui_limits MOC PUBLIC paddock_ui_common)
