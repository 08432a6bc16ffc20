paddock_library(api_server MOC
  PUBLIC paddock_base_loop paddock_base_text
  PRIVATE Qt6::Network Qt6::WebSockets)
