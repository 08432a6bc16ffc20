paddock_library(files_snapshots
  PUBLIC paddock_files_git_work
  PRIVATE paddock_base_digest paddock_base_text paddock_files_transfer Threads::Threads)
