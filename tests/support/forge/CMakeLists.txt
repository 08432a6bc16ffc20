paddock_library(test_forge_support PUBLIC paddock_test_support paddock_base_text)

# The tests' user may not be able to read the source folder.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS github.py)
file(READ github.py script)
file(CONFIGURE OUTPUT github.inc CONTENT "R\"python(@script@)python\"" @ONLY)
target_include_directories(paddock_test_forge_support PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
