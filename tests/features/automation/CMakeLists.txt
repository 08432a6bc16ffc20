paddock_test(automation PRIVATE paddock_test_cli_support paddock_test_forge_support)
paddock_test_as_root(automation "Transfer.*")

# The tests' user may not be able to read the checkout, so the examples travel in the test program.
foreach(example python/try_it.py javascript/try_it.mjs)
  set(path "${PROJECT_SOURCE_DIR}/examples/${example}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" content)
  file(CONFIGURE OUTPUT "${example}.inc" CONTENT "R\"example(@content@)example\"" @ONLY)
endforeach()
target_include_directories(test-automation SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
