paddock_program(paddock-pictures PRIVATE paddock_base_serving Qt6::Gui)
