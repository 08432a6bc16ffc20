cmake_minimum_required(VERSION 3.25)
project(Paddock VERSION 0.1.0 LANGUAGES CXX)

option(PADDOCK_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()
string(COMPARE EQUAL "${CMAKE_BUILD_TYPE}" Debug debugging)
option(PADDOCK_TESTS "Define the test targets" ${debugging})
set(PADDOCK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# `apps` is what a user needs; `all` adds the tests.
add_custom_target(apps)

paddock_add_subdirectories(core)
paddock_add_subdirectories(ui)
paddock_add_subdirectories(app)
add_subdirectory(packaging)
if(PADDOCK_TESTS)
  enable_testing()
  include(GoogleTest)
  paddock_add_subdirectories(tests)
endif()

include(cmake/layers.cmake)
include(cmake/precompiled.cmake)
