paddock_library(ui_shell MOC
  PUBLIC paddock_protocol paddock_ui_state Qt6::DBus
  PRIVATE paddock_ui_automation paddock_ui_changes paddock_ui_commands paddock_ui_launch paddock_ui_overview paddock_ui_policy paddock_ui_protection paddock_ui_requests paddock_ui_sandbox paddock_ui_sidebar
          paddock_ui_secrets paddock_ui_settings Qt6::Network Qt6::Svg)
