paddock_add_subdirectories(.)
