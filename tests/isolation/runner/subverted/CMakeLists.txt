# Not one of the programs that users get: it is neither in bin/ nor installed.
add_executable(subverted-runner)
_paddock_setup(subverted-runner PRIVATE paddock_supervisor_runner)
set_target_properties(subverted-runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
# The linker leads the real runner's calls of these through main.cpp and faults.cpp.
foreach(symbol recvmsg syscall open_tree mount_setattr fsopen umount2
               _ZN7paddock6runner11decodeOrderESt17basic_string_viewIcSt11char_traitsIcEE)
  target_link_options(subverted-runner PRIVATE "LINKER:--wrap=${symbol}")
endforeach()
