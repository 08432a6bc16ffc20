paddock_library(test_cli_support PUBLIC paddock_test_main Threads::Threads paddock_api_client)
add_dependencies(paddock_test_cli_support paddock paddockd paddock-helper paddock-init paddock-probe)
