# Tests of the rules. They see only SeqApi and the driver in memory, and nothing of the core.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(rules-calls STATIC call.c)
target_include_directories(rules-calls PUBLIC .)
target_compile_definitions(rules-calls PRIVATE MEMORY_FOLDER="$<TARGET_FILE_DIR:driver-memory>")
target_link_libraries(rules-calls PUBLIC microseq driver-memory)

add_library(rules-rig STATIC expect.c rig.c)
target_link_libraries(rules-rig PUBLIC rules-calls PkgConfig::CMOCKA)

file(GLOB suites CONFIGURE_DEPENDS test_*.c)
foreach(suite IN LISTS suites)
    get_filename_component(name ${suite} NAME_WE)
    string(REGEX REPLACE "^test_" "rules-" name ${name})
    add_executable(${name} ${suite})
    target_link_libraries(${name} PRIVATE rules-rig)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${SEQ_TEST_ENVIRONMENT}" LABELS unit TIMEOUT 300)
endforeach()
