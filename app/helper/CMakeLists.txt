paddock_program(paddock-helper PRIVATE paddock_isolation_helper)
if(NOT PADDOCK_SANITIZE)
  # Loading libstdc++ would add about a millisecond to every start.
  target_link_options(paddock-helper PRIVATE -static-libstdc++ -static-libgcc)
endif()
