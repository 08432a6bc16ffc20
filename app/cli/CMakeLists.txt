paddock_program(paddock PRIVATE paddock_api_client paddock_api_mcp paddock_api_types CLI11::CLI11
  fmt::fmt-header-only)
if(NOT PADDOCK_SANITIZE)
  # Loading libstdc++ would add about a millisecond to every command.
  target_link_options(paddock PRIVATE -static-libstdc++ -static-libgcc)
endif()
