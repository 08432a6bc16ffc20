option(PADDOCK_FUZZ "Build paddock-fuzz, with Clang and PADDOCK_SANITIZE" OFF)

add_subdirectory(targets)
paddock_test(fuzz PRIVATE paddock_fuzz_targets paddock_base_sys GTest::gtest_main)
target_compile_definitions(test-fuzz PRIVATE PADDOCK_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")

if(PADDOCK_FUZZ)
  foreach(library api_mcp base_terminal base_text features_ask features_automation files_git files_secret_scan
                  files_workspace isolation_wire network_gate network_http network_presets policy_edit policy_model
                  record_audit setup_agents setup_blueprint base_confined base_serving files_parsers
                  files_package_parsers setup_documents setup_parsers supervisor_protocol supervisor_runner fuzz_targets)
    target_compile_options(paddock_${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_subdirectory(driver)
endif()
