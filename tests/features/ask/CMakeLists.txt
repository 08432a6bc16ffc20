paddock_test(asking PRIVATE paddock_test_cli_support paddock_api_mcp)
paddock_test_as_root(asking "Asking.AHostIsGranted*:Asking.ALimit*:HostCommand.RunsOnce*")

# This needs what tests/tools/install.sh provides.
if(PADDOCK_TEST_TOOLS OR "$ENV{PADDOCK_TEST_TOOLS}")
  execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/tests/tools/install.sh" --print-prefix
                  OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set_source_files_properties(mcp_sdk_test.cpp PROPERTIES COMPILE_DEFINITIONS "PADDOCK_TOOLS_PREFIX=\"${prefix}\"")
else()
  set_source_files_properties(mcp_sdk_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
