paddock_library(features_blueprints MOC
  PUBLIC paddock_features_common paddock_setup_blueprint
  PRIVATE paddock_base_digest)
