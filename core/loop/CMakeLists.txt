paddock_library(loop PUBLIC paddock_sys Qt6::Core)
