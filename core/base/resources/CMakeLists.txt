paddock_library(base_resources)

# The window has its icons in a Qt resource, and the schemas are generated. The rest of resources/ is compiled in here.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/resources"
     "${PROJECT_SOURCE_DIR}/resources/*")
list(FILTER files EXCLUDE REGEX "^(icons|schemas)/")
set(table "")
foreach(name IN LISTS files)
  set(path "${PROJECT_SOURCE_DIR}/resources/${name}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND table "{\"${name}\", \"${escaped}\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT table.inc CONTENT "@table@" @ONLY)
target_include_directories(paddock_base_resources PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
