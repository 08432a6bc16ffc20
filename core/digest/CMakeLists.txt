paddock_library(digest PRIVATE OpenSSL::Crypto)
