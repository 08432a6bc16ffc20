paddock_library(api_server MOC
  PUBLIC paddock_base_loop paddock_base_text
  PRIVATE paddock_api_types Qt6::Network Qt6::WebSockets)
