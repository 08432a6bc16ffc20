paddock_library(mcp PUBLIC paddock_protocol)
