paddock_library(record_database
  PUBLIC paddock_base_sys
  PRIVATE paddock_base_digest paddock_base_text SQLite::SQLite3 Threads::Threads)
