paddock_library(test_support PUBLIC GTest::gtest GTest::gmock paddock_base_text PRIVATE paddock_base_confined)
target_compile_definitions(paddock_test_support PRIVATE PADDOCK_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
