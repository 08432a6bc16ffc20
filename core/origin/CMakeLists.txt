paddock_library(origin PRIVATE paddock_text)
