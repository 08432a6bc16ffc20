paddock_library(base_terminal PRIVATE paddock_base_text PkgConfig::vterm)
# Every byte that a program prints passes through here, in every kind of build.
target_compile_options(paddock_base_terminal PRIVATE $<$<CONFIG:Debug>:-O1>)
