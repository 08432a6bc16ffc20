paddock_library(hosts PUBLIC paddock_policy paddock_rootfs paddock_store
                PRIVATE paddock_resources paddock_text)
