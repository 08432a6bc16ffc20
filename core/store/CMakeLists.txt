paddock_library(store PUBLIC paddock_sys PRIVATE paddock_text paddock_digest SQLite::SQLite3 Threads::Threads)
