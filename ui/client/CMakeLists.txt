paddock_library(ui_client MOC
  PUBLIC paddock_api_types paddock_ui_kit
  PRIVATE paddock_api_client Qt6::WebSockets)
