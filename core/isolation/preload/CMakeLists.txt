add_subdirectory(library)

add_custom_command(OUTPUT library.inc
                   COMMAND "${CMAKE_COMMAND}" -D "FILE=$<TARGET_FILE:paddock-rename>" -P
                           "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
                   DEPENDS paddock-rename embed.cmake)
paddock_library(isolation_preload PRIVATE paddock_base_sys)
target_sources(paddock_isolation_preload PRIVATE library.inc)
target_include_directories(paddock_isolation_preload SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
