paddock_library(base_loop PUBLIC paddock_base_sys Qt6::Core)
