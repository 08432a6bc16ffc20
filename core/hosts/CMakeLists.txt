paddock_library(hosts PUBLIC paddock_policy paddock_rootfs
                PRIVATE paddock_resources paddock_text)
