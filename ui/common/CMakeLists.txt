paddock_library(ui_common MOC
  PUBLIC paddock_sys paddock_text Qt6::Widgets
  PRIVATE paddock_client Qt6::DBus Qt6::Svg Qt6::WebSockets)
