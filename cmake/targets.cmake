# One folder is one target, made of the folder's sources.

function(paddock_add_subdirectories parent)
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/${parent}/*")
  foreach(entry IN LISTS entries)
    if(EXISTS "${PROJECT_SOURCE_DIR}/${entry}/CMakeLists.txt")
      add_subdirectory("${entry}")
    elseif(IS_DIRECTORY "${PROJECT_SOURCE_DIR}/${entry}")
      paddock_add_subdirectories("${entry}")
    endif()
  endforeach()
endfunction()

# CMake compiles moc's output by itself, which parses Qt's headers once more. This puts it into a batch.
function(_paddock_batch_moc target)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}_autogen/mocs_compilation.cpp")
  set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/moc.cpp")
  file(CONFIGURE OUTPUT "${wrapper}" CONTENT "#include \"${target}_autogen/mocs_compilation.cpp\"\n")
  set_source_files_properties("${output}" PROPERTIES HEADER_FILE_ONLY ON)
  set_source_files_properties("${wrapper}" PROPERTIES SKIP_AUTOGEN ON)
  target_sources(${target} PRIVATE "${wrapper}")
endfunction()

# Headers are included by their path in the repository, but the repository is on nobody's include
# path: a target exports a tree that holds a link to its own folder alone. Including a header of a
# library that the target does not link therefore fails to compile.
function(_paddock_setup target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MOC" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h *.qrc)
  target_sources(${target} PRIVATE ${sources})

  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  set(link "${PROJECT_BINARY_DIR}/layers/${target}/${folder}")
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY "${parent}")
  if(NOT IS_SYMLINK "${link}")
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${link}" SYMBOLIC)
  endif()
  target_include_directories(${target} PUBLIC "${PROJECT_BINARY_DIR}/layers/${target}")

  # These go through every byte, file or event. Elsewhere, optimising harder only slows the build.
  set(hot base/digest base/sys base/terminal base/text files/git files/package_parsers files/parsers files/review
          files/secret_scan files/tree files/workspace isolation/watcher network/gate network/http record/audit
          record/database)
  list(TRANSFORM hot PREPEND core/)
  set(optimisation "")
  if(folder MATCHES "^tests/")
    # Optimising test code costs minutes and gains nothing.
    set(optimisation -O0 -U_FORTIFY_SOURCE)
  elseif(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT folder IN_LIST hot)
    set(optimisation -O1)
  elseif(CMAKE_BUILD_TYPE STREQUAL "Debug" AND folder STREQUAL "core/base/terminal")
    # Every byte that a program prints passes through here, in every kind of build.
    set(optimisation -O1)
  endif()
  target_compile_options(${target} PRIVATE ${optimisation})
  set_target_properties(${target} PROPERTIES PADDOCK_OPTIMISATION "${optimisation}")

  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_MOC)
    set_target_properties(${target} PROPERTIES AUTOMOC ON AUTORCC ON)
    _paddock_batch_moc(${target})
  endif()
endfunction()

# paddock_library(name [MOC] [PUBLIC targets...] [PRIVATE targets...]) defines paddock_<name>.
function(paddock_library name)
  add_library(paddock_${name} STATIC)
  set_property(GLOBAL APPEND PROPERTY PADDOCK_LIBRARIES paddock_${name})
  set_property(GLOBAL APPEND PROPERTY PADDOCK_PRECOMPILED paddock_${name})
  _paddock_setup(paddock_${name} ${ARGN})
endfunction()

# paddock_program(name [MOC] [PRIVATE targets...]) defines a program that users get.
function(paddock_program name)
  add_executable(${name})
  _paddock_setup(${name} ${ARGN})
  add_dependencies(apps ${name})
  # Each finds the others beside itself, so they stay together; packaging/ links two of them into bin.
  install(TARGETS ${name} DESTINATION libexec/paddock COMPONENT programs)
  if(PADDOCK_SANITIZE)
    target_sources(${name} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/sanitizer_options.cpp")
    set_source_files_properties("${PROJECT_SOURCE_DIR}/cmake/sanitizer_options.cpp" PROPERTIES
                                SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-sanitize=all)
  endif()
endfunction()

# paddock_test(name [MOC] [PRIVATE targets...]) defines test-<name> and registers each of its tests.
function(paddock_test name)
  add_executable(test-${name})
  _paddock_setup(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE GTest::gtest GTest::gmock)
  set_property(GLOBAL APPEND PROPERTY PADDOCK_PRECOMPILED test-${name})
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-bin")
  gtest_discover_tests(test-${name} TEST_PREFIX "${name}." DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       NO_PRETTY_VALUES PROPERTIES TIMEOUT 180)
endfunction()

# Runs the tests of test-<name> that match a GoogleTest filter a second time, as root.
function(paddock_test_as_root name filter)
  gtest_discover_tests(test-${name} TEST_PREFIX "${name}-as-root." TEST_FILTER "${filter}" DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES TEST_LIST test-${name}_ROOT_TESTS
                       PROPERTIES TIMEOUT 180 ENVIRONMENT PADDOCK_TEST_AS_ROOT=1)
endfunction()

# With the tools of tests/tools/install.sh, gives these sources PADDOCK_NEW_GIT: the folder of conda-forge's git.
function(paddock_test_new_git)
  if(PADDOCK_TEST_TOOLS OR "$ENV{PADDOCK_TEST_TOOLS}")
    execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/tests/tools/install.sh" --print-git
                    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_DEFINITIONS "PADDOCK_NEW_GIT=\"${folder}\"")
  endif()
endfunction()
