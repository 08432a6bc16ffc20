paddock_library(rootfs PUBLIC paddock_launch
                PRIVATE paddock_digest paddock_resources paddock_text paddock_tree tomlplusplus::tomlplusplus)
