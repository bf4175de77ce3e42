foreach(name checker mutants)
    seq_add_pytest(torture-${name} ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
seq_add_pytest(torture ${CMAKE_CURRENT_SOURCE_DIR}/test_torture.py)

set(core ${PROJECT_SOURCE_DIR}/core)
set(here ${CMAKE_CURRENT_BINARY_DIR})

# The writes stay atomic, but other servers get in between them and the read.
seq_mutate(${here}/no-isolation.c ${core}/engine/engine.c
    "TRY(store(link, sheet, wrote));"
    "TRY(link_rollback(link, SEQ_DONE));
    TRY(link->driver->begin(link->store, SEQ_WRITE, &link->error));
    TRY(store(link, sheet, wrote));")
seq_mutate(${here}/no-version-guard.c ${core}/engine/txn.c "written != count" "false")

# These two move COMMIT behind the replies.
seq_mutate(${here}/no-commit.c ${core}/engine/txn.c
    "link->driver->commit(link->store, &link->error)" "SEQ_DONE")
seq_mutate(${here}/late-commit.c ${core}/backend/worker.c
    "backend_finish(backend, group);"
    "backend_finish(backend, group);
    if (outcome == SEQ_DONE && lane == &backend->writer && lane->link.store) {
        lane_begin_work(lane, clock_now() + backend->config->timeout);
        lane_end_work(lane, lane->link.driver->commit(lane->link.store, &lane->link.error));
    }")

# A mutant lies beside the real program, to find the same modules. It is never installed.
function(seq_add_mutant_server name)
    list(TRANSFORM ARGN PREPEND ${here}/ OUTPUT_VARIABLE sources)
    add_executable(mutant-${name} ${sources})
    target_link_libraries(mutant-${name} PRIVATE seq-server)
endfunction()

seq_add_mutant_server(no-isolation no-isolation.c)
seq_add_mutant_server(no-version-guard no-version-guard.c)
seq_add_mutant_server(neither-guard no-isolation.c no-version-guard.c)
seq_add_mutant_server(early-reply no-commit.c late-commit.c)
