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

# All that a run needs, which is much less than the tests do.
add_custom_target(bench DEPENDS micro-seq bench-load bench-original bench-callers)
foreach(folder drivers plugins)
    get_directory_property(modules DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} BUILDSYSTEM_TARGETS)
    add_dependencies(bench ${modules})
endforeach()

seq_add_pytest(bench ${CMAKE_CURRENT_SOURCE_DIR}/test_load.py)
