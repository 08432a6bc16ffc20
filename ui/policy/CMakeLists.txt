paddock_library(ui_policy MOC PUBLIC paddock_ui_client)
