paddock_library(tree PUBLIC paddock_sys)
