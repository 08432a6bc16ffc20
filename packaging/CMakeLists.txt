# What is installed besides the programs. The component `setup` is what the Debian package does by itself.

set(manual "${CMAKE_CURRENT_BINARY_DIR}/man1")
add_custom_command(OUTPUT "${manual}/paddock.1"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${manual}"
  COMMAND paddock-gui --help | "$<TARGET_FILE:paddock>" --write-manual "${manual}"
  DEPENDS paddock paddock-gui
  COMMENT "Writing the manual pages" VERBATIM)
add_custom_target(manual ALL DEPENDS "${manual}/paddock.1")
add_dependencies(apps manual)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
foreach(name paddock paddock-gui)
  file(CREATE_LINK "../libexec/paddock/${name}" "${CMAKE_CURRENT_BINARY_DIR}/${name}" SYMBOLIC)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}" DESTINATION bin)
endforeach()
install(DIRECTORY "${manual}" DESTINATION share/man)
install(FILES completions/paddock.bash DESTINATION share/bash-completion/completions RENAME paddock)
install(FILES completions/paddock.zsh DESTINATION share/zsh/site-functions RENAME _paddock)
install(FILES completions/paddock.fish DESTINATION share/fish/vendor_completions.d)
install(FILES ../resources/icons/paddock.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES local.paddock.paddock.metainfo.xml DESTINATION share/metainfo)
install(DIRECTORY ../resources/schemas DESTINATION share/paddock)
install(DIRECTORY ../docs/ DESTINATION share/doc/paddock/manual PATTERN "*.sh" EXCLUDE)

# A desktop's PATH may lack ~/.local/bin, so the entry names the program in full. The prefix is known only now.
install(FILES paddock.desktop DESTINATION share/applications)
install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
  set(entry "$ENV{DESTDIR}${prefix}/share/applications/paddock.desktop")
  file(READ "${entry}" text)
  if(NOT prefix STREQUAL "/usr")
    string(REGEX REPLACE "([\"`$])" "\\\\\\\\\\1" quoted "${prefix}")
    string(REPLACE "%" "%%" quoted "${quoted}")
    string(REPLACE "Exec=paddock-gui" "Exec=\"${quoted}/bin/paddock-gui\"" text "${text}")
    file(WRITE "${entry}" "${text}")
  endif()
]])

install(FILES ../LICENSE DESTINATION share/doc/paddock COMPONENT setup)
install(PROGRAMS ../installers/system.sh DESTINATION libexec/paddock/installers COMPONENT setup)
install(FILES ../installers/common.sh DESTINATION libexec/paddock/installers COMPONENT setup)
install(DIRECTORY ../installers/apparmor ../installers/systemd DESTINATION libexec/paddock/installers
        COMPONENT setup)

# For removing it when the build, with CMake's own list, is gone. This has to come last.
install(CODE [[
  get_filename_component(list "${CMAKE_INSTALL_PREFIX}/libexec/paddock/installed-files" ABSOLUTE)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${list}")
  list(JOIN CMAKE_INSTALL_MANIFEST_FILES "\n" text)
  file(WRITE "$ENV{DESTDIR}${list}" "${text}\n")
]] COMPONENT setup)
