# The clients that scripts/bench measures with.
pkg_check_modules(GIO REQUIRED IMPORTED_TARGET gio-2.0)

add_executable(bench-load load.c protocol.c tally.c)
target_link_libraries(bench-load PRIVATE PkgConfig::GLIB)

add_executable(bench-original original.c connection.c tally.c)
target_link_libraries(bench-original PRIVATE ${DBI_LIBRARY})

add_executable(bench-callers callers.c connection.c tally.c)
target_link_libraries(bench-callers PRIVATE PkgConfig::GIO ${DBI_LIBRARY})

set_target_properties(bench-load bench-original bench-callers PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

seq_add_pytest(bench ${CMAKE_CURRENT_SOURCE_DIR}/test_load.py)
