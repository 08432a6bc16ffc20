paddock_library(isolation_limits
  PUBLIC paddock_files_workspace paddock_isolation_wire
  PRIVATE paddock_base_text Threads::Threads)
