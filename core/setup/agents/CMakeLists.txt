paddock_library(setup_agents
  PUBLIC paddock_isolation_rootfs paddock_policy_model
  PRIVATE paddock_base_digest paddock_base_resources paddock_files_git paddock_files_secret_scan
    tomlplusplus::tomlplusplus)
