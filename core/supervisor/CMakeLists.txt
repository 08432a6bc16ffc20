paddock_library(
    supervisor MOC PUBLIC paddock_approvals paddock_boot paddock_gate paddock_hosts paddock_limits paddock_loop
        paddock_secrets paddock_settings paddock_protocol paddock_review paddock_session paddock_store paddock_watch
            paddock_gitwork paddock_snapshots paddock_workspace paddock_agents paddock_homes PRIVATE paddock_blueprint paddock_digest paddock_http paddock_preload paddock_rebuild paddock_storage)
