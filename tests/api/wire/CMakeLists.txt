paddock_test(wire PRIVATE paddock_test_main paddock_api_server)

add_test(NAME wire.released COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/released_test.py" $<TARGET_FILE:paddockd>)
add_test(NAME wire.generated_files
         COMMAND python3 "${PROJECT_SOURCE_DIR}/app/daemon/generate.py" --check $<TARGET_FILE:paddockd>
                 "${PROJECT_SOURCE_DIR}")
