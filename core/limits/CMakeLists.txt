paddock_library(limits PUBLIC paddock_cgroup paddock_workspace PRIVATE paddock_text Threads::Threads)
