paddock_test(tools PRIVATE paddock_test_cli_support)
paddock_test_as_root(tools "Identity.*:Caches.AreWarm*:InstalledTools.BringNoCredentials*")

# These need what install.sh and the "tools" group of packages provide.
if(PADDOCK_TEST_TOOLS OR "$ENV{PADDOCK_TEST_TOOLS}")
  execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/tests/tools/install.sh" --print-prefix
                  OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set_source_files_properties(toolchains_test.cpp PROPERTIES COMPILE_DEFINITIONS "PADDOCK_TOOLS_PREFIX=\"${prefix}\"")
else()
  set_source_files_properties(toolchains_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
