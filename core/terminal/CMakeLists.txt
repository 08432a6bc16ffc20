paddock_library(terminal PRIVATE paddock_text PkgConfig::vterm)
# Every byte that a program prints passes through here, in every kind of build.
target_compile_options(paddock_terminal PRIVATE $<$<CONFIG:Debug>:-O1>)
