# A program of its own, since loading libarchive would slow every start of the daemon.
paddock_program(paddock-unpack
  PRIVATE paddock_base_digest paddock_base_text nlohmann_json::nlohmann_json PkgConfig::archive)
