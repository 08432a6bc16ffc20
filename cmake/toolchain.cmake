# How everything is compiled and linked.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -D_FORTIFY_SOURCE=2")

# Parsing Qt, Asio and JSON headers is most of the work of both the compiler and clang-tidy, so the
# files of a target are compiled in batches. Names in anonymous namespaces are shared by a batch.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile the files of a target in batches")
# Large batches make a whole build quick, and small ones a change.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
else()
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 8)
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-missing-field-initializers
                    -fstack-protector-strong -D_GLIBCXX_ASSERTIONS)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these inside std::string and std::expected when it optimises (GCC bugs 105329
  # and 80635), and the last for anonymous namespaces in any batched file.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-subobject-linkage)
  # These too, once the standard library comes from a precompiled header.
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
  endif()
  # GCC collects its garbage from 128 MB on, which costs a batch a tenth of its time. A job has 1.5 GB.
  add_compile_options(--param=ggc-min-heapsize=1000000)
endif()
if(PADDOCK_WERROR)
  add_compile_options(-Werror)
endif()
add_link_options(-Wl,--as-needed -Wl,-z,relro -Wl,-z,now)

# moc of Qt 6.4 cannot parse the standard library's <concepts>; defining its guard skips it.
set(CMAKE_AUTOMOC_MOC_OPTIONS -D_GLIBCXX_CONCEPTS)

if(PADDOCK_SANITIZE)
  set(sanitize "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:PADDOCK_NO_SANITIZE>>>:-fsanitize=${PADDOCK_SANITIZE}>")
  add_compile_options(${sanitize} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(${sanitize})
endif()

# Keeps the checkout's path out of released programs, which also lets checkouts share a compiler cache.
add_compile_options("$<$<CONFIG:Release>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
                                  CCACHE_SLOPPINESS=pch_defines,time_macros "${CCACHE}")
  # What ccache needs to keep the results of batches that use a precompiled header.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess> "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
