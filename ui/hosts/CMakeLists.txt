paddock_library(ui_hosts MOC PUBLIC paddock_ui_common)
