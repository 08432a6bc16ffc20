paddock_library(storage PUBLIC paddock_sys PRIVATE paddock_text paddock_tree)
