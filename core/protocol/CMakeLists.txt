paddock_library(protocol PUBLIC paddock_sys paddock_text nlohmann_json::nlohmann_json)
target_compile_definitions(paddock_protocol PUBLIC PADDOCK_VERSION="${PROJECT_VERSION}")
