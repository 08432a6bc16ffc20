paddock_library(files_package_parsers
  PUBLIC paddock_base_serving paddock_files_git
  PRIVATE paddock_base_text paddock_files_parsers PkgConfig::yaml tomlplusplus::tomlplusplus)
