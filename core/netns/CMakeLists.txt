paddock_library(netns PUBLIC paddock_sys PRIVATE PkgConfig::mnl)
