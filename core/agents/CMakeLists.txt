paddock_library(agents PUBLIC paddock_policy paddock_protocol paddock_rootfs
                PRIVATE paddock_digest paddock_keys paddock_resources paddock_text tomlplusplus::tomlplusplus)
