paddock_library(ui_window MOC
  PUBLIC paddock_ui_client Qt6::DBus
  PRIVATE paddock_api_client paddock_ui_activity paddock_ui_launch paddock_ui_pages paddock_ui_policy paddock_ui_pulls
    paddock_ui_requests paddock_ui_review paddock_ui_turns Qt6::Network Qt6::Svg)
