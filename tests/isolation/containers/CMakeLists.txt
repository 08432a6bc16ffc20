# These need what install.sh and the "tools" group of packages provide. Only root can lend the tests' user
# subordinate ids.
execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT (PADDOCK_TEST_TOOLS OR "$ENV{PADDOCK_TEST_TOOLS}") OR NOT user EQUAL 0)
  return()
endif()

paddock_test(containers PRIVATE paddock_test_cli_support)
execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/tests/tools/install.sh" --print-prefix
                OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET prefix PARENT_PATH folder)
file(CONFIGURE OUTPUT tools_folder.inc CONTENT "\"@folder@\"" @ONLY)
target_include_directories(test-containers PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
