paddock_library(test_cli_support PUBLIC paddock_test_main Threads::Threads paddock_api_client)
target_compile_options(paddock_test_cli_support PRIVATE -O0 -U_FORTIFY_SOURCE)
add_dependencies(paddock_test_cli_support paddock paddockd paddock-helper paddock-init paddock-probe)
