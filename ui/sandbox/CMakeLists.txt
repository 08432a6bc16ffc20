paddock_library(ui_sandbox MOC
  PUBLIC paddock_ui_state
  PRIVATE paddock_ui_activity paddock_ui_automation paddock_ui_changes paddock_ui_history paddock_ui_home paddock_ui_hosts paddock_ui_launch paddock_ui_limits paddock_ui_policy
          paddock_ui_snapshots paddock_ui_terminal)
