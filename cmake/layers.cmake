# The rules that keep the programs apart. A link that breaks one stops the configuration.

function(_paddock_closure target out)
  set(seen "")
  set(queue ${target})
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
  list(REMOVE_ITEM seen ${target})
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

paddock_layer(paddock-helper ONLY "^(paddock_(base_sys|isolation_wire|isolation_helper)|PkgConfig::mnl)$"
              "privileged code stays small, with no Qt and no parser")
paddock_layer(paddock-init ONLY "^$" "it is one static file that runs in any root")
paddock_layer(paddock ONLY "^(paddock_(base_(sys|text)|api_(types|client|mcp))$|CLI11::|fmt::|nlohmann_json::|Threads::)"
              "the command line talks to the API only, and loading Qt would slow every start")
paddock_layer(paddock-gui ONLY
              "^(paddock_(ui_.*|base_(sys|text|terminal)|api_(types|client))$|Qt6::|fmt::|nlohmann_json::|Threads::|PkgConfig::vterm)"
              "the window talks to the API only")
paddock_layer(paddockd NEVER "^(paddock_(ui_.*|isolation_helper)|Qt6::(Gui|Widgets))$"
              "the daemon has no widgets, and applies no isolation itself")
