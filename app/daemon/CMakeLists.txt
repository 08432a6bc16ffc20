paddock_program(paddockd
  PRIVATE paddock_features_agents paddock_features_ask paddock_features_automation paddock_features_blueprints
    paddock_features_commands paddock_features_comments paddock_features_containers
    paddock_features_doctor paddock_features_interception paddock_features_mounts
    paddock_features_policy paddock_features_ports paddock_features_pulls paddock_features_record paddock_features_review
    paddock_features_sandboxes paddock_features_snapshots paddock_features_storage paddock_features_turns)
add_dependencies(paddockd paddock-keeper paddock-runner paddock-unpack paddock-worker)

# Rewrites the schemas and the reference pages in the checkout.
add_custom_target(generated COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/generate.py" $<TARGET_FILE:paddockd>
                  "${PROJECT_SOURCE_DIR}" DEPENDS paddockd)

if(PADDOCK_SANITIZE STREQUAL "thread")
  set(hand_overs "${PROJECT_SOURCE_DIR}/cmake/qt_hand_overs.cpp")
  target_sources(paddockd PRIVATE "${hand_overs}")
  set_source_files_properties("${hand_overs}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-sanitize=all)
  file(STRINGS "${hand_overs}" wrapped REGEX "\"_ZN")
  list(TRANSFORM wrapped REPLACE ".*\"(_ZN[^\"]*)\".*" "LINKER:--wrap=\\1")
  target_link_options(paddockd PRIVATE ${wrapped})
endif()
