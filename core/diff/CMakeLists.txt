paddock_library(diff PUBLIC paddock_sys PRIVATE paddock_git paddock_digest PkgConfig::git2)
