foreach(name checker billing-checker gapless-checker mutants)
    string(REPLACE "-" "_" file test_${name}.py)
    seq_add_pytest(torture-${name} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()
seq_add_pytest(torture ${CMAKE_CURRENT_SOURCE_DIR}/test_torture.py)

set(core ${PROJECT_SOURCE_DIR}/core)
set(here ${CMAKE_CURRENT_BINARY_DIR})

# A server remembers its counters even without a witness, and would hold the backend at the first
# one that goes back.
seq_mutate(${here}/no-memory.c ${core}/witness/marks.c
    "if (!recent_rows_find(" "if (true || !recent_rows_find(")

# The writes stay atomic, but other servers get in between them and the read.
seq_mutate(${here}/no-isolation.c ${core}/engine/transact.c
    "TRY(txn_save(txn));"
    "TRY(connection_rollback(connection, SEQ_DONE));
    TRY(connection_begin(connection, SEQ_WRITE));
    TRY(txn_save(txn));")

# The database itself enforces the version guard, so this gives it the versions that the rows have now.
seq_mutate(${here}/no-version-guard.c ${core}/txn/gate.c
    "/* Guard 3:"
    "static void take_version(void *update, const struct seq_row *row, const char *spelling G_GNUC_UNUSED)
    {
        ((struct seq_row_update *)update)->read_version = row->version;
    }
    /* Guard 3:"
    "size_t written = 0;"
    "size_t written = 0;
    for (size_t i = 0; i < count; i++) {
        struct seq_row_search search = {.ids = &updates[i].row->id, .id_count = 1};
        TRY(DRIVER_CALL(connection, rows_find, &search, take_version, (void *)&updates[i]));
    }")

# These two move COMMIT behind the replies.
seq_mutate(${here}/no-commit.c ${core}/txn/gate.c
    "connection_commit(connection)" "commits_late ? SEQ_DONE : connection_commit(connection)"
    "#include \"base/error.h\"" "#include \"base/error.h\"\n_Thread_local bool commits_late;")
seq_mutate(${here}/late-commit.c ${core}/backend/serve.c
    "enum seq_outcome outcome = run(worker, &batch, margin);"
    "extern _Thread_local bool commits_late;
    commits_late = true;
    enum seq_outcome outcome = run(worker, &batch, margin);
    commits_late = false;"
    "answers_hand_over(backend, group, batch.size);"
    "answers_hand_over(backend, group, batch.size);
    if (outcome == SEQ_DONE && worker->role == WORKER_WRITER && worker->engine.connection.store) {
        worker_begin_work(worker, clock_now() + backend->config->timeout);
        worker_end_work(worker, connection_commit(&worker->engine.connection));
    }")

# This takes a transaction that has been open for 10 ms to have rolled back.
seq_mutate(${here}/impatient-probe.c ${core}/gapless/probe.c
    "sighting->ticket = *ticket;"
    "sighting->ticket = *ticket;
    if (sighting->draw && ticket->state == SEQ_TICKET_OPEN && g_get_real_time() - sighting->drawn_at > 10000) {
        sighting->ticket.state = SEQ_TICKET_ABSENT;
    }")

# This releases a number without proving that its ticket is gone.
seq_mutate(${here}/no-claim.c ${core}/gapless/tickets.c "if (absent->len > 0)" "if (false)")

# A mutant lies beside the real program, to find the same modules. It is never installed.
function(seq_add_mutant_server name)
    list(TRANSFORM ARGN PREPEND ${here}/ OUTPUT_VARIABLE sources)
    add_executable(mutant-${name} ${sources})
    target_link_libraries(mutant-${name} PRIVATE seq-server)
endfunction()

seq_add_mutant_server(no-isolation no-isolation.c)
seq_add_mutant_server(no-version-guard no-version-guard.c)
seq_add_mutant_server(neither-guard no-memory.c no-isolation.c no-version-guard.c)
seq_add_mutant_server(early-reply no-memory.c no-commit.c late-commit.c)
seq_add_mutant_server(early-release impatient-probe.c no-claim.c)
