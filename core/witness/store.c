#include "witness/store.h"

#include "base/error.h"
#include "txn/save.h"
#include "txn/state.h"

struct witness *witness_new(struct database *database, const struct backend_config *config,
                            const char *path)
{
    struct witness *witness = g_new(struct witness, 1);
    *witness = (struct witness){.database = database,
                                .config = *config,
                                .path = path,
                                .gate = {.mutex = PTHREAD_MUTEX_INITIALIZER}};
    witness->config.timeout = database_backend(database)->timeout;
    g_autofree char *name =
        g_strconcat(path ? g_get_host_name() : "", path ? ":" : "", config->name, NULL);
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    witness->name = arena_strdup(&witness->arena, valid);
    connection_init(&witness->connection, &witness->config);
    witness->connection.defers_flush = path != NULL;
    return witness;
}

void witness_free(struct witness *witness)
{
    if (!witness)
        return;
    witness_close(witness);
    arena_clear(&witness->arena);
    g_free(witness);
}

static enum seq_outcome flush(struct connection *connection)
{
    return connection->defers_flush && connection->driver->flush
               ? connection->driver->flush(connection->store, &connection->error)
               : SEQ_DONE;
}

void witness_flush(struct witness *witness)
{
    pthread_mutex_lock(&witness->gate.mutex);
    if (witness->is_unflushed && witness_is_open(witness) && !witness->flush_has_failed) {
        witness->flush_has_failed = flush(&witness->connection) != SEQ_DONE;
        witness->is_unflushed = witness->flush_has_failed;
    }
    pthread_mutex_unlock(&witness->gate.mutex);
}

void witness_close(struct witness *witness)
{
    witness_flush(witness);
    pthread_mutex_lock(&witness->gate.mutex);
    connection_close(&witness->connection);
    pthread_mutex_unlock(&witness->gate.mutex);
}

/* Turns what became of the witness into what becomes of the backend's transaction. */
static enum seq_outcome conclude(struct witness *witness, enum seq_outcome outcome,
                                 struct seq_error *error)
{
    if (outcome == SEQ_DONE)
        return outcome;
    pthread_mutex_lock(&witness->gate.mutex);
    bool may_pass = outcome == SEQ_CONFLICT || outcome == SEQ_LOCKED;
    bool was_cut_off = witness_is_open(witness) &&
                       (outcome == SEQ_LOST || outcome == SEQ_UNKNOWN || outcome == SEQ_MISSING);
    error_set(error, "the witness %s %s: %s%s", witness->config.name,
              may_pass ? "is locked" : "cannot be kept", witness->connection.error.message,
              witness->path && outcome == SEQ_FAILED ? "; if its file is damaged, move it away"
                                                     : "");
    /* Only the store whose flush failed knows what has yet to reach the disk. */
    if (!may_pass && (was_cut_off || !witness->flush_has_failed))
        connection_close(&witness->connection);
    pthread_mutex_unlock(&witness->gate.mutex);
    if (outcome != SEQ_CONFLICT)
        witness->database->witness_is_down = true;
    return may_pass ? outcome : was_cut_off ? SEQ_LOST : SEQ_REFUSED;
}

/* A backend would take the witness back with it when it is restored. */
static enum seq_outcome refuse_backend(struct witness *witness)
{
    AUTO_TXN txn;
    txn_init(&txn, witness->database, &witness->connection);
    const struct meta_state *state = state_ask(&txn);
    TRY(txn_search(&txn));
    if (!state->meta.value)
        return SEQ_DONE;
    error_set(&witness->connection.error,
              "it is the database of a backend; give the witness one of its own");
    return SEQ_REFUSED;
}

static enum seq_outcome connect_store(struct witness *witness, enum open_mode mode)
{
    TRY(connection_open(&witness->connection, mode));
    witness->flush_has_failed = false;
    return refuse_backend(witness);
}

enum seq_outcome witness_open(struct witness *witness, enum open_mode mode, struct seq_error *error)
{
    pthread_mutex_lock(&witness->gate.mutex);
    enum seq_outcome outcome = witness_is_open(witness) ? SEQ_DONE : connect_store(witness, mode);
    if (outcome != SEQ_DONE) {
        connection_close(&witness->connection);
    } else if (witness->flush_has_failed) {
        outcome = flush(&witness->connection);
        witness->flush_has_failed = outcome != SEQ_DONE;
    }
    pthread_mutex_unlock(&witness->gate.mutex);
    return outcome == SEQ_MISSING && mode < OPEN_CREATE ? SEQ_DONE
                                                        : conclude(witness, outcome, error);
}

struct use {
    struct witness *witness;
    witness_work *work;
    void *context;
    struct txn *kept;
    bool resumes; /* with `kept` as it is, for one attempt */
};

static enum seq_outcome attempt(void *context, struct connection *connection, bool *wrote)
{
    struct use *use = context;
    struct txn *kept = use->kept;
    if (use->witness->flush_has_failed)
        return SEQ_REFUSED;
    if (!use->resumes) {
        txn_clear(kept);
        txn_init(kept, use->witness->database, connection);
    }
    use->resumes = false;
    TRY(use->work(kept, use->context));
    if (kept->discarded && !kept->fault)
        return SEQ_DONE;
    *wrote = kept->dirty;
    use->witness->is_unflushed |= kept->dirty;
    return txn_save(kept);
}

enum seq_outcome witness_read(struct witness *witness, witness_work *work, void *context,
                              struct seq_error *error)
{
    AUTO_TXN kept = {0};
    struct use use = {witness, work, context, &kept, false};
    pthread_mutex_lock(&witness->gate.mutex);
    enum seq_outcome outcome = attempt(&use, &witness->connection, &(bool){false});
    pthread_mutex_unlock(&witness->gate.mutex);
    return conclude(witness, outcome, error);
}

enum seq_outcome witness_write_from(struct witness *witness, struct txn *kept, int64_t deadline,
                                    witness_work *work, void *context, struct seq_error *error)
{
    struct use use = {witness, work, context, kept, kept->connection != NULL};
    enum seq_outcome outcome;
    do
        outcome = gate_run(&witness->gate, &witness->connection, deadline,
                           &(struct gate_work){attempt, &use});
    while (outcome == SEQ_LOCKED && clock_now() < deadline);
    /* A database server would log each guard that fails as an error, so there all is read anew. */
    if (outcome == SEQ_DONE && !kept->discarded && witness->path)
        txn_note_metas_saved(kept);
    else
        txn_clear(kept);
    return conclude(witness, outcome, error);
}

enum seq_outcome witness_write(struct witness *witness, int64_t deadline, witness_work *work,
                               void *context, struct seq_error *error)
{
    AUTO_TXN kept = {0};
    return witness_write_from(witness, &kept, deadline, work, context, error);
}
