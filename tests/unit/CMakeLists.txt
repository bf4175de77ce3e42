pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# The driver in memory. Tests link it, and a configuration finds it through `module_dirs`.
add_library(driver-memory SHARED
    fake.c fake_database.c fake_keys.c fake_ledger.c fake_metas.c fake_rows.c fake_tickets.c)
target_include_directories(driver-memory PUBLIC .)
target_link_libraries(driver-memory PUBLIC PkgConfig::GLIB Threads::Threads)
set_target_properties(driver-memory PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules)

function(seq_add_unit name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE seq-core seq-commands driver-memory PkgConfig::CMOCKA)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${SEQ_TEST_ENVIRONMENT}" LABELS unit)
endfunction()

seq_add_unit(unit-engine test_engine.c)
seq_add_unit(unit-decide test_decide.c)
seq_add_unit(unit-properties test_properties.c)
seq_add_unit(unit-fake test_fake.c)
set_property(TEST unit-engine APPEND PROPERTY LABELS threads)

# The engine without one of its guards must fail the test of that guard.
function(seq_add_mutant guard failing_test from to)
    set(mutant ${CMAKE_CURRENT_BINARY_DIR}/without-${guard}.c)
    seq_mutate(${mutant} ${PROJECT_SOURCE_DIR}/core/txn/gate.c "${from}" "${to}")
    seq_add_unit(unit-without-${guard} test_engine.c ${mutant})
    set_tests_properties(unit-without-${guard} PROPERTIES
        PASS_REGULAR_EXPRESSION "FAILED  . ${failing_test}")
endfunction()

seq_add_mutant(mutex the_mutex_admits
    "#include \"base/error.h\""
    "#include \"base/error.h\"\n#define pthread_mutex_lock (void)\n#define pthread_mutex_unlock (void)")
seq_add_mutant(isolation isolation_stops
    "connection_begin(connection, SEQ_WRITE)" "SEQ_DONE")
seq_add_mutant(version-guard the_version_guard_stops "written != count" "false")
