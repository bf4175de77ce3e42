# The clients that scripts/bench measures with.
find_package(PkgConfig REQUIRED)
pkg_check_modules(BENCH_GLIB REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(BENCH_DBI REQUIRED IMPORTED_TARGET dbi)

add_executable(bench-load load.c protocol.c tally.c)
target_link_libraries(bench-load PRIVATE PkgConfig::BENCH_GLIB)

add_executable(bench-original original.c tally.c)
target_link_libraries(bench-original PRIVATE PkgConfig::BENCH_DBI)

set_target_properties(bench-load bench-original PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

seq_add_pytest(bench ${CMAKE_CURRENT_SOURCE_DIR}/test_load.py)
