# A program of its own: it has to run with the caller's session bus, and may wait for a password.
paddock_program(paddock-keyring PRIVATE paddock_base_sys Qt6::Core qt6keychain)
