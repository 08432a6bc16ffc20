paddock_library(base_digest PRIVATE OpenSSL::Crypto)
