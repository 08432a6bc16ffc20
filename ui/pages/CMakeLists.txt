paddock_library(ui_pages MOC
  PUBLIC paddock_ui_client
  PRIVATE paddock_ui_activity paddock_ui_launch paddock_ui_policy paddock_ui_requests)
