paddock_library(asking MOC PUBLIC paddock_supervisor PRIVATE paddock_mcp paddock_text)
