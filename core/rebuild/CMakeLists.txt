paddock_library(rebuild PUBLIC paddock_sys)
