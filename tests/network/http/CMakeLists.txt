paddock_test(http PRIVATE paddock_test_https_support paddock_network_http)
paddock_test_as_root(http "HttpSecrets.AreReplaced*")

# The tests' user may be unable to enter the checkout, so the example is compiled in.
foreach(name IN ITEMS inbox.py paddock.toml)
  set(path "${PROJECT_SOURCE_DIR}/examples/pretend-inbox/${name}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" content)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"example(@content@)example\"\n" @ONLY)
endforeach()
target_include_directories(test-http PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# These need what tests/tools/install.sh and the "tools" group of packages provide.
if(PADDOCK_TEST_TOOLS OR "$ENV{PADDOCK_TEST_TOOLS}")
  execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/tests/tools/install.sh" --print-prefix
                  OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set_source_files_properties(runtimes_test.cpp PROPERTIES COMPILE_DEFINITIONS "PADDOCK_TOOLS_PREFIX=\"${prefix}\"")
else()
  set_source_files_properties(runtimes_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
