# Static, so that it runs in any root. Sanitizers cannot be linked statically, so it compiles the few
# sources that it shares for itself rather than linking their libraries.
paddock_program(paddock-init)
foreach(source base/sys/fd base/sys/files base/sys/process base/sys/reclaim base/sys/result
               base/sys/sockets isolation/wire/channel)
  target_sources(paddock-init PRIVATE "${PROJECT_SOURCE_DIR}/core/${source}.cpp")
endforeach()
target_include_directories(paddock-init PRIVATE "$<TARGET_PROPERTY:paddock_isolation_wire,INCLUDE_DIRECTORIES>")
target_link_options(paddock-init PRIVATE -static-pie -Wl,--gc-sections)
set_target_properties(paddock-init PROPERTIES PADDOCK_NO_SANITIZE ON UNITY_BUILD_BATCH_SIZE 0)
