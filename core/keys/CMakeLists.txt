paddock_library(keys PRIVATE paddock_text)
