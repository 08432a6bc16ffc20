paddock_library(files_git
  PUBLIC paddock_base_confined
  PRIVATE paddock_base_digest paddock_base_text paddock_files_secret_scan PkgConfig::git2 OpenSSL::Crypto)
