paddock_library(rpc MOC PUBLIC paddock_loop paddock_protocol PRIVATE Qt6::Network Qt6::WebSockets)
