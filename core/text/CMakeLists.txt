paddock_library(text PUBLIC paddock_sys PRIVATE fmt::fmt)
