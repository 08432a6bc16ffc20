paddock_library(sys)
