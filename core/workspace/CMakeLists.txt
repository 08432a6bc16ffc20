paddock_library(workspace
  PUBLIC paddock_sys paddock_git paddock_tree
  PRIVATE paddock_journal paddock_keys paddock_text paddock_digest nlohmann_json::nlohmann_json Threads::Threads)
