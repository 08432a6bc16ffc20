paddock_library(files_parsers
  PUBLIC paddock_base_serving paddock_files_git
  PRIVATE paddock_base_text PkgConfig::git2)
