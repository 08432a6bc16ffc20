paddock_library(secrets PUBLIC paddock_policy paddock_launch
                PRIVATE paddock_digest paddock_text fmt::fmt OpenSSL::Crypto)
