paddock_library(features_interception
  PUBLIC paddock_network_http paddock_supervisor_approvals
  PRIVATE paddock_base_digest fmt::fmt)
