# Every integration/test_*.py is one CTest test. Each starts its own servers in temporary folders
# on free ports, so they may run in parallel.

# The distribution's Python comes first, because its packages hold pytest and the clients.
find_program(SEQ_PYTHON python3 HINTS /usr/bin REQUIRED DOC "Python that runs the tests")

set(SEQ_TEST_ENVIRONMENT
    "SEQ_BUILD_DIR=${PROJECT_BINARY_DIR}"
    "SEQ_SANITIZE=${SEQ_SANITIZE}"
    "CC=${CMAKE_C_COMPILER}"
    "PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/pycache"
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
    "G_SLICE=always-malloc"
    # Every driver exports the same name, and some tests link one and load another.
    # To fill the default quarantine of 256 MB takes a busy process a quarter of its time.
    "ASAN_OPTIONS=detect_odr_violation=0:quarantine_size_mb=32"
    "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/lsan.supp:print_suppressions=0"
    "UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1"
    "TSAN_OPTIONS=halt_on_error=1:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp")

set(SEQ_PYTEST_ENVIRONMENT
    ${SEQ_TEST_ENVIRONMENT} "SEQ_TEST_TEMPLATES=${CMAKE_CURRENT_BINARY_DIR}/templates")

add_test(NAME database-templates COMMAND ${SEQ_PYTHON} -m harness.templates
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(database-templates PROPERTIES
    ENVIRONMENT "${SEQ_PYTEST_ENVIRONMENT}" FIXTURES_SETUP databases COST 2000)

# The long suites start first and in this order, so that none is left running alone. Those that keep
# a core busy alternate with those that mostly wait.
set(SEQ_LONG_SUITES torture gapless lost_backends console_draw gapless_faults transfer shell
    console_ledger replaced_database
    outages driver_migration recover console_sequences failover simulator gapless_examples
    console_series readiness ledger_csv locks console_trouble cache driver_cost limits
    torture-mutants slow_clients series_owns one_code_one_draw serving lookup_cost)

# seq_add_pytest(NAME FILE): a file that uses the `threads` mark gets that label too.
function(seq_add_pytest name file)
    add_test(NAME ${name} COMMAND ${SEQ_PYTHON} -m pytest -q ${file})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${SEQ_PYTEST_ENVIRONMENT}" FIXTURES_REQUIRED databases TIMEOUT 600)
    list(FIND SEQ_LONG_SUITES ${name} place)
    if(place GREATER -1)
        math(EXPR cost "1000 - ${place}")
        set_tests_properties(${name} PROPERTIES COST ${cost})
    endif()
    file(STRINGS ${file} marked REGEX "pytest\\.mark\\.threads")
    if(marked)
        set_property(TEST ${name} APPEND PROPERTY LABELS threads)
    endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS integration/test_*.py)
foreach(suite IN LISTS suites)
    get_filename_component(name ${suite} NAME_WE)
    string(REGEX REPLACE "^test_" "" name ${name})
    seq_add_pytest(${name} ${suite})
endforeach()

foreach(folder unit rules driver torture simulator bench install)
    add_subdirectory(${folder})
endforeach()
# The fuzzers have one thread, and always run under AddressSanitizer.
if(NOT SEQ_SANITIZE STREQUAL thread)
    add_subdirectory(fuzz)
endif()
