paddock_library(features_doctor
  PUBLIC paddock_supervisor_lifecycle Qt6::Core
  PRIVATE paddock_base_digest paddock_base_resources paddock_features_common Qt6::Network)
