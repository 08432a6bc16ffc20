paddock_library(workspace PUBLIC paddock_sys)
