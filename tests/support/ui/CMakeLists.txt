# Holds main(), so a test links this in place of paddock_test_main.
paddock_library(test_ui_support
  PUBLIC paddock_test_support Qt6::Test paddock_ui_client
  PRIVATE paddock_base_text)
