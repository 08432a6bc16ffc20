# The order of the subjects, and the rules that keep the programs apart. A link that breaks one stops the configuration.

function(_paddock_closure target out)
  set(seen "")
  get_target_property(queue ${target} LINK_LIBRARIES)
  while(queue)
    list(POP_FRONT queue next)
    if(next IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${next})
    if(TARGET ${next})
      get_target_property(imported ${next} IMPORTED)
      get_target_property(links ${next} LINK_LIBRARIES)
      if(links AND NOT imported)
        list(APPEND queue ${links})
      endif()
    endif()
  endwhile()
  set(${out} ${seen} PARENT_SCOPE)
endfunction()

# paddock_layer(target ONLY|NEVER regex reason)
function(paddock_layer target mode pattern reason)
  if(NOT TARGET ${target})
    return()
  endif()
  _paddock_closure(${target} offenders)
  if(mode STREQUAL "ONLY")
    list(FILTER offenders EXCLUDE REGEX "${pattern}")
  else()
    list(FILTER offenders INCLUDE REGEX "${pattern}")
  endif()
  if(offenders)
    message(FATAL_ERROR "${target} must not link ${offenders}: ${reason}")
  endif()
endfunction()

# paddock_order(prefix level...) takes the levels from the bottom up, each a list of names with "|" between
# them. A library may link those of its own name, though not in a circle, and those of lower levels.
# One that is not listed is an error.
function(paddock_order prefix)
  get_property(libraries GLOBAL PROPERTY PADDOCK_LIBRARIES)
  list(FILTER libraries INCLUDE REGEX "^${prefix}")
  list(FILTER libraries EXCLUDE REGEX "^${prefix}(ui|test|fuzz)_")
  set(above ${ARGN})
  foreach(level IN LISTS ARGN)
    string(REPLACE "|" ";" names "${level}")
    string(REPLACE "|" ";" forbidden "${above}")
    list(POP_FRONT above)
    foreach(name IN LISTS names)
      set(others ${forbidden} ui)
      list(REMOVE_ITEM others ${name})
      list(JOIN others "|" others)
      set(own ${libraries})
      list(FILTER own INCLUDE REGEX "^${prefix}${name}(_|$)")
      list(FILTER libraries EXCLUDE REGEX "^${prefix}${name}(_|$)")
      foreach(library IN LISTS own)
        paddock_layer(${library} NEVER "^(${library}$|${prefix}(${others})(_|$))" "${name} uses only what lies below it")
      endforeach()
    endforeach()
  endforeach()
  if(libraries)
    message(FATAL_ERROR "${libraries} has no place in the order of cmake/layers.cmake")
  endif()
endfunction()

paddock_order(paddock_ base files|record|api isolation|policy setup|network supervisor features)
paddock_order(paddock_ui_ kit client viewers|requests|policy launch|activity review|pages turns|pulls window)

paddock_layer(paddock-helper ONLY "^(paddock_(base_sys|isolation_wire|isolation_helper)|PkgConfig::mnl)$"
              "privileged code stays small, with no Qt and no parser")
paddock_layer(paddock-keeper ONLY "^(paddock_(base_sys|isolation_(wire|keeper|confinement))|Threads::Threads)$"
              "it holds the helper's socket, so it has no parser")
paddock_layer(paddock-runner NEVER "^(Qt6::|SQLite::|paddock_(record|setup|features)_)"
              "it is confined, and has no part of the daemon")
paddock_layer(paddock-init ONLY "^$" "it is one static file that runs in any root")
paddock_layer(paddock ONLY "^(paddock_(base_(sys|text)|api_(types|client|mcp))$|CLI11::|fmt::|nlohmann_json::|Threads::)"
              "the command line talks to the API only, and loading Qt would slow every start")
paddock_layer(paddock-gui ONLY
              "^(paddock_(ui_.*|base_(sys|text|terminal|confined)|api_(types|client))$|Qt6::|fmt::|nlohmann_json::|Threads::|PkgConfig::vterm)"
              "the window talks to the API only")
paddock_layer(paddockd NEVER "^(paddock_(ui_.*|isolation_helper|supervisor_runner|base_terminal)|Qt6::(Gui|Widgets))$"
              "the daemon has no widgets, applies no isolation itself, and leaves a sandbox's bytes to its runner")
paddock_layer(paddockd NEVER "^paddock_.*_parsers$" "only paddock-worker parses a sandbox's files")
paddock_layer(paddock-worker NEVER "^(Qt6::|paddock_(api|record|isolation|policy|network)_)"
              "an operation waits for it to start")
paddock_layer(paddock-pictures ONLY "^(paddock_base_(sys|confined|serving)|Qt6::Gui|PkgConfig::seccomp)$"
              "it only decodes")
