paddock_library(features_doctor
  PUBLIC paddock_features_common Qt6::Core
  PRIVATE paddock_base_digest paddock_base_resources Qt6::Network)
