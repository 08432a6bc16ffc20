paddock_library(base_serving PUBLIC paddock_base_confined PRIVATE PkgConfig::seccomp)
if(PADDOCK_SANITIZE)
  target_compile_definitions(paddock_base_serving PRIVATE PADDOCK_SANITIZED)
endif()
