add_subdirectory(filter)

add_custom_command(OUTPUT filters.inc COMMAND paddock-compile-filter sandbox filters.inc DEPENDS paddock-compile-filter)
paddock_library(isolation_helper PUBLIC paddock_isolation_wire PRIVATE PkgConfig::mnl)
target_sources(paddock_isolation_helper PRIVATE filters.inc)
target_include_directories(paddock_isolation_helper SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
# File by file, so that clang-tidy's analyser, which reads only main files, covers the privileged code.
set_target_properties(paddock_isolation_helper PROPERTIES UNITY_BUILD OFF)
