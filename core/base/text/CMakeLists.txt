# Not the shared fmt, which would make every command load libstdc++.
paddock_library(base_text PUBLIC paddock_base_sys nlohmann_json::nlohmann_json PRIVATE fmt::fmt-header-only)
