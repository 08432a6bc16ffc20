paddock_library(client PUBLIC paddock_protocol)
