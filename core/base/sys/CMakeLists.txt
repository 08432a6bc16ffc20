paddock_library(base_sys)
