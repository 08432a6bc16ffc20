paddock_library(features_ask MOC
  PUBLIC paddock_supervisor_approvals
  PRIVATE paddock_api_mcp paddock_api_types)
