# A program of its own, since it has to act after the daemon has been killed.
paddock_program(paddock-host-command PRIVATE paddock_base_sys)
add_dependencies(paddockd paddock-host-command)
