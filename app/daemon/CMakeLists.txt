paddock_program(paddockd PRIVATE paddock_api)
