paddock_program(paddock-keeper PRIVATE paddock_isolation_keeper)
if(NOT PADDOCK_SANITIZE)
  # Loading libstdc++ would add about a millisecond to every start.
  target_link_options(paddock-keeper PRIVATE -static-libstdc++ -static-libgcc)
endif()
