# Static, so that it runs in any root and is the same program inside and outside.
paddock_program(paddock-probe)
target_link_options(paddock-probe PRIVATE -static-pie -Wl,--gc-sections)
set_target_properties(paddock-probe PROPERTIES PADDOCK_NO_SANITIZE ON)
