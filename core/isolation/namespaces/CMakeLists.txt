paddock_library(isolation_namespaces
  PUBLIC paddock_isolation_limits paddock_isolation_rootfs
  PRIVATE paddock_base_text Threads::Threads)
