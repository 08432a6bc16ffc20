paddock_library(api_types PUBLIC paddock_base_text)
target_compile_definitions(paddock_api_types PUBLIC PADDOCK_VERSION="${PROJECT_VERSION}")
