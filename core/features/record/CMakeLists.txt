paddock_library(features_record
  PUBLIC paddock_features_common
  PRIVATE paddock_base_digest paddock_record_audit)
