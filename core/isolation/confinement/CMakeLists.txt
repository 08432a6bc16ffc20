add_custom_command(OUTPUT filter.inc COMMAND paddock-compile-filter runner filter.inc DEPENDS paddock-compile-filter)
paddock_library(isolation_confinement PUBLIC paddock_isolation_wire)
target_sources(paddock_isolation_confinement PRIVATE filter.inc)
target_include_directories(paddock_isolation_confinement SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
