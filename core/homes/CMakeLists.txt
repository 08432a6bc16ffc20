paddock_library(homes PUBLIC paddock_agents paddock_rootfs paddock_tree
                PRIVATE paddock_blueprint paddock_digest paddock_git paddock_text)
