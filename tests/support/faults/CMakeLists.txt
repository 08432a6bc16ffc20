# Tests preload it into the daemon. It lies beside the programs, where the tests' user can reach it.
add_library(paddock-test-faults MODULE)
_paddock_setup(paddock-test-faults PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(paddock-test-faults PRIVATE -U_FORTIFY_SOURCE)
set_target_properties(paddock-test-faults PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
                                                     PADDOCK_NO_SANITIZE ON UNITY_BUILD OFF DISABLE_PRECOMPILE_HEADERS ON)
