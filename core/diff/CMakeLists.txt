paddock_library(diff PUBLIC paddock_sys PRIVATE paddock_git paddock_digest paddock_text PkgConfig::git2)
