paddock_library(ui_requests MOC PUBLIC paddock_ui_client)
