paddock_library(automation MOC PUBLIC paddock_supervisor)
