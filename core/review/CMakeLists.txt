paddock_library(review
  PUBLIC paddock_workspace paddock_diff paddock_flags paddock_journal
  PRIVATE paddock_text paddock_digest nlohmann_json::nlohmann_json)
