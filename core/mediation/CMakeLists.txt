paddock_library(mediation MOC PUBLIC paddock_http paddock_supervisor PRIVATE paddock_digest fmt::fmt)
