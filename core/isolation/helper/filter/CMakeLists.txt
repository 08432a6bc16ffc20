# Runs during the build: compiling the filter with libseccomp takes longer than a whole start.
add_executable(paddock-compile-filter)
_paddock_setup(paddock-compile-filter PRIVATE PkgConfig::seccomp)
set_target_properties(paddock-compile-filter PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                      PADDOCK_NO_SANITIZE ON)
