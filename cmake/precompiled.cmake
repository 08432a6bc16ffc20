# Every batch parses the same few large headers, so they are compiled once. A compiler takes a precompiled
# header only with the flags that made it, so there is one for each set of headers and level of optimisation.
# clang-tidy runs without them, and so finds an include that is missing.

set(standard_headers <algorithm> <array> <atomic> <charconv> <chrono> <condition_variable> <deque> <expected>
                     <filesystem> <functional> <map> <memory> <mutex> <optional> <ranges> <set> <span> <string>
                     <thread> <unordered_map> <variant> <vector>)
# What a target gains when it links the library before each list.
set(precompiled_libraries nlohmann_json::nlohmann_json Qt6::Core Qt6::Widgets GTest::gmock)
set(headers_of_nlohmann_json <nlohmann/json.hpp>)
set(headers_of_Core <QCoreApplication> <QObject> <QPointer> <QTimer>)
set(headers_of_Widgets <QAbstractItemView> <QApplication> <QBoxLayout> <QCheckBox> <QComboBox> <QDateTime> <QDialog>
                       <QKeyEvent> <QLabel> <QLineEdit> <QMenu> <QPainter> <QPlainTextEdit> <QPushButton>)
set(headers_of_gmock <gmock/gmock.h> <gtest/gtest.h>)

function(_paddock_precompile target)
  get_target_property(options ${target} PADDOCK_OPTIMISATION)
  _paddock_closure(${target} closure)
  string(MAKE_C_IDENTIFIER "precompiled${options}" name)
  set(headers ${standard_headers})
  set(libraries "")
  foreach(library IN LISTS precompiled_libraries)
    if(library IN_LIST closure)
      string(REGEX REPLACE ".*:" "" short "${library}")
      string(APPEND name "_${short}")
      list(APPEND headers ${headers_of_${short}})
      list(APPEND libraries ${library})
    endif()
  endforeach()

  # These two would serve too few batches to pay for themselves.
  if(name MATCHES "^precompiled(_O1_Core)?$" AND CMAKE_BUILD_TYPE STREQUAL "Release")
    return()
  endif()

  if(NOT TARGET ${name})
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/precompiled.cpp" CONTENT "")
    add_library(${name} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/precompiled.cpp")
    set_target_properties(${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(${name} PRIVATE ${options})
    target_link_libraries(${name} PRIVATE ${libraries})
    target_precompile_headers(${name} PRIVATE ${headers})
  endif()
  # For their flags: a library that is linked privately passes none on.
  target_link_libraries(${target} PRIVATE ${libraries})
  target_compile_options(${target} PRIVATE -fPIC)
  target_precompile_headers(${target} REUSE_FROM ${name})
endfunction()

get_property(targets GLOBAL PROPERTY PADDOCK_PRECOMPILED)
foreach(target IN LISTS targets)
  _paddock_precompile(${target})
endforeach()
