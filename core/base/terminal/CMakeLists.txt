paddock_library(base_terminal PRIVATE paddock_base_text PkgConfig::vterm)
