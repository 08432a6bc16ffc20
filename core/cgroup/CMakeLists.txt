paddock_library(cgroup PUBLIC paddock_launch PRIVATE paddock_text)
