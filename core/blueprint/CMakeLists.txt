paddock_library(blueprint PUBLIC paddock_settings paddock_protocol paddock_rootfs
                PRIVATE paddock_digest paddock_resources paddock_text paddock_tree paddock_workspace)
