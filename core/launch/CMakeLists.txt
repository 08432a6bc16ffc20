paddock_library(launch PUBLIC paddock_sys)
