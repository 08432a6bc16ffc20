paddock_library(test_https_support
  PUBLIC paddock_test_cli_support paddock_base_text
  PRIVATE OpenSSL::SSL paddock_network_http)

# The tests' user may not be able to read the source folder.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS server.py)
file(READ server.py script)
file(CONFIGURE OUTPUT server.inc CONTENT "R\"python(@script@)python\"" @ONLY)
target_include_directories(paddock_test_https_support PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
