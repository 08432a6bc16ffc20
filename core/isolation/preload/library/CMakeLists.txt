# It links nothing, so that the loader of any C library takes it. It is always optimised, since `syscall` must
# stay as light as the one that it replaces.
add_library(paddock-rename MODULE)
_paddock_setup(paddock-rename)
target_include_directories(paddock-rename PRIVATE "${PROJECT_BINARY_DIR}/layers/paddock_isolation_helper")
target_compile_options(paddock-rename PRIVATE -O2 -fno-stack-protector -fno-exceptions)
target_link_options(paddock-rename PRIVATE -nostdlib -s -Wl,--hash-style=both -Wl,-z,initfirst -Wl,-z,noexecstack)
set_target_properties(paddock-rename PROPERTIES PADDOCK_NO_SANITIZE ON UNITY_BUILD OFF)
