paddock_library(watch PUBLIC paddock_sys PRIVATE paddock_text Threads::Threads)
