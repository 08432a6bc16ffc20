paddock_library(git PUBLIC paddock_sys PRIVATE paddock_keys paddock_text PkgConfig::git2 OpenSSL::Crypto)
