paddock_test(agents PRIVATE paddock_test_cli_support paddock_test_https_support paddock_setup_agents)

# The real agents come from tests/tools/install-agents.sh.
if(PADDOCK_TEST_AGENTS)
  set(agents "claude codex gemini opencode")
elseif(PADDOCK_TEST_TOOLS OR "$ENV{PADDOCK_TEST_TOOLS}")
  set(agents "codex")
else()
  set_source_files_properties(real_agents_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
  return()
endif()
execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/tests/tools/install.sh" --print-prefix
                OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# The tests' user may be unable to enter the checkout, so the mock is compiled in.
foreach(script mock_internet mock_models)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script}.py)
  file(READ ${script}.py ${script})
endforeach()
file(CONFIGURE OUTPUT installed_agents.inc @ONLY CONTENT [[
constexpr const char* toolsPrefix = "@prefix@";
constexpr const char* installedAgents = "@agents@";
constexpr const char* mockInternet = R"python(@mock_internet@)python";
constexpr const char* mockModels = R"python(@mock_models@)python";
]])
target_include_directories(test-agents PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
