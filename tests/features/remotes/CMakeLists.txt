paddock_test(remotes PRIVATE paddock_test_https_support paddock_files_remotes)

# The tests over ssh need the server that tests/tools/install.sh provides.
if(PADDOCK_TEST_TOOLS OR "$ENV{PADDOCK_TEST_TOOLS}")
  execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/tests/tools/install.sh" --print-prefix
                  OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  target_compile_definitions(test-remotes PRIVATE "PADDOCK_TOOLS_PREFIX=\"${prefix}\"")
endif()
