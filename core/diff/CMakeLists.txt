paddock_library(diff PUBLIC paddock_sys)
set_target_properties(paddock_diff PROPERTIES LINKER_LANGUAGE CXX)
