paddock_library(api_server MOC
  PUBLIC paddock_api_types paddock_base_loop
  PRIVATE Qt6::Network Qt6::WebSockets)
