# For integration/test_driver_*.py.
add_executable(driver-slots slots.c)
target_link_libraries(driver-slots PRIVATE PkgConfig::JANSSON ${CMAKE_DL_LIBS})
set_target_properties(driver-slots PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(driver-flushes MODULE flushes.c)
target_compile_options(driver-flushes PRIVATE -fno-sanitize=all)
target_link_options(driver-flushes PRIVATE -fno-sanitize=all)
set_target_properties(driver-flushes PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
