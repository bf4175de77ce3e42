# For integration/test_driver_*.py.
add_executable(driver-slots slots.c)
target_link_libraries(driver-slots PRIVATE PkgConfig::JANSSON ${CMAKE_DL_LIBS})
set_target_properties(driver-slots PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
