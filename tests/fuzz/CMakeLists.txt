option(PADDOCK_FUZZ "Build paddock-fuzz, with Clang and PADDOCK_SANITIZE" OFF)

add_subdirectory(targets)
paddock_test(fuzz PRIVATE paddock_fuzz_targets GTest::gtest_main)
target_compile_definitions(test-fuzz PRIVATE PADDOCK_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")

if(PADDOCK_FUZZ)
  foreach(library agents asking audit blueprint diff evaluation gate git hosts http importer keys launch mcp
                  policy protocol terminal text workspace fuzz_targets)
    target_compile_options(paddock_${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_subdirectory(driver)
endif()
