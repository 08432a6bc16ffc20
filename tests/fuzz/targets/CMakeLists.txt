paddock_library(fuzz_targets PUBLIC paddock_sys
                PRIVATE paddock_asking paddock_audit paddock_blueprint paddock_evaluation paddock_http
                        paddock_importer paddock_keys paddock_mcp)
target_compile_options(paddock_fuzz_targets PRIVATE -O0 -U_FORTIFY_SOURCE)
