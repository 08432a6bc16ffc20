paddock_library(ui_commands MOC PUBLIC paddock_ui_common)
