paddock_program(paddock-gui PRIVATE paddock_base_text paddock_ui_window)
add_dependencies(paddock-gui paddock-pictures)
target_compile_definitions(paddock-gui PRIVATE PADDOCK_VERSION="${PROJECT_VERSION}")

# Every string of the window, for translators and for tests/ui.
find_program(LUPDATE lupdate HINTS "${QT6_INSTALL_PREFIX}/${QT6_INSTALL_BINS}")
add_custom_target(translations
  COMMAND "${LUPDATE}" -silent -no-obsolete -I . ui app/gui core/api/types/policy_keys.cpp
          -ts "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/paddock.ts"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
