paddock_test(policy
  PRIVATE paddock_test_main paddock_base_resources paddock_policy_model nlohmann_json::nlohmann_json)

# The tests' user may be unable to enter the checkout, so the manual's pages are compiled in.
foreach(name policy policy-keys)
  set(manual "${PROJECT_SOURCE_DIR}/docs/reference/${name}.md")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manual}")
  file(READ "${manual}" page)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"manual(@page@)manual\"\n" @ONLY)
endforeach()
target_include_directories(test-policy PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
