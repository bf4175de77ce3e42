set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The rounds see only server.h, world.h and the driver in memory, and nothing of the core.
add_library(simulator-rounds OBJECT bills.c callers.c codes.c documents.c draws.c edits.c faults.c
    history.c ledger.c limits.c main.c model.c overlap.c random.c recover.c restores.c rows.c site.c
    starts.c steps.c transfers.c witnesses.c)
target_compile_definitions(simulator-rounds PRIVATE
    MEMORY_FOLDER="$<TARGET_FILE_DIR:driver-memory>")
target_link_libraries(simulator-rounds PUBLIC rules-calls)

add_executable(simulator-threads library.c)
target_link_libraries(simulator-threads PRIVATE simulator-rounds)

# As an archive, the program gives the simulator its commands and not its main().
add_library(simulator-commands STATIC)
target_link_libraries(simulator-commands PUBLIC seq-server)

add_library(simulator-server OBJECT server.c world.c)
target_compile_definitions(simulator-server PRIVATE MODULE_FOLDER="$<TARGET_FILE_DIR:driver-sqlite>")
add_dependencies(simulator-server driver-sqlite)
target_link_libraries(simulator-server PUBLIC simulator-commands rules-calls)
foreach(name g_get_monotonic_time g_get_real_time g_usleep pthread_cond_timedwait pthread_join)
    target_link_options(simulator-server INTERFACE LINKER:--wrap=${name})
endforeach()

# seq_add_simulator(NAME [FILE...]): each file is a mutated source; a bare name is the torture test's.
function(seq_add_simulator name)
    list(TRANSFORM ARGN PREPEND ${PROJECT_BINARY_DIR}/tests/torture/ REGEX "^[^/]*$" OUTPUT_VARIABLE sources)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE simulator-server simulator-rounds)
endfunction()

seq_add_simulator(simulator)
seq_add_simulator(simulator-no-isolation no-isolation.c)
seq_add_simulator(simulator-no-version-guard no-version-guard.c)
seq_add_simulator(simulator-neither-guard no-isolation.c no-version-guard.c)
seq_add_simulator(simulator-early-reply no-commit.c late-commit.c)

# It takes an open transaction for one that has rolled back, and skips the claim that would object.
seq_mutate(${CMAKE_CURRENT_BINARY_DIR}/early-release.c ${PROJECT_SOURCE_DIR}/core/gapless/tickets.c
    "sighting && sighting->ticket.state != SEQ_TICKET_OPEN" "sighting"
    "if (absent->len > 0)" "if (false)")
seq_add_simulator(simulator-early-release ${CMAKE_CURRENT_BINARY_DIR}/early-release.c)

seq_add_pytest(simulator ${CMAKE_CURRENT_SOURCE_DIR}/test_simulator.py)

function(seq_add_simulation name)
    add_test(NAME simulator-${name} COMMAND ${ARGN})
    set_tests_properties(simulator-${name} PROPERTIES
        ENVIRONMENT "${SEQ_TEST_ENVIRONMENT}" LABELS simulator TIMEOUT 600)
endfunction()

# The search ends at the first code that is printed twice.
function(seq_add_search name)
    seq_add_simulation(finds-${name} ${ARGN} --only-repeats --rounds 300)
    set_tests_properties(simulator-finds-${name} PROPERTIES
        PASS_REGULAR_EXPRESSION "FAILED: [^ ]+ was printed twice")
endfunction()

# A witness would cover for these mutants, and a restore could excuse their repeats.
# Without isolation, the version guard still protects a row, but two servers can both create it.
set(alone --no-witness --no-restores)
seq_add_search(no-isolation simulator-no-isolation ${alone} --only-races)
seq_add_search(neither-guard simulator-neither-guard ${alone} --only-races)
seq_add_search(early-reply simulator-early-reply ${alone} --only-races)
seq_add_search(early-release simulator-early-release ${alone})
seq_add_simulation(passes-without-mutation simulator ${alone} --rounds 15)
seq_add_simulation(passes-races simulator ${alone} --only-races --rounds 30)

seq_add_search(no-witness simulator --no-witness --no-excuses)
seq_add_search(no-overlap-guard simulator --no-overlap-guard)

# Isolation is enough by itself.
seq_add_simulation(passes-no-version-guard simulator-no-version-guard --rounds 30)
seq_add_simulation(passes-races-no-version-guard simulator-no-version-guard ${alone} --only-races
    --rounds 30)
