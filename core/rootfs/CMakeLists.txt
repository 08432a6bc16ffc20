paddock_library(rootfs PUBLIC paddock_launch
                PRIVATE paddock_digest paddock_git paddock_preload paddock_resources paddock_text paddock_tree
                        tomlplusplus::tomlplusplus)
