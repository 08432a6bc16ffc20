paddock_library(demo PUBLIC paddock_sys Qt6::Core PRIVATE paddock_resources Qt6::Network)
