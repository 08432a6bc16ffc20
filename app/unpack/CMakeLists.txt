# A program of its own, since loading libarchive would slow every start of the daemon.
paddock_program(paddock-unpack PRIVATE paddock_sys paddock_text paddock_digest nlohmann_json::nlohmann_json
                PkgConfig::archive)
