#include "pgsql/session.h"

#include "dbi/store.h"
#include "pgsql/batch.h"
#include "pgsql/guard.h"
#include "pgsql/prepared.h"

#include <inttypes.h>
#include <libpq-fe.h>

struct session {
    bool is_own; /* no pooler lends it to others between transactions */
    bool is_set_for_writing;
    struct prepared prepared;
    char *set_path; /* behind a pooler, the statement that selects `schema`; or NULL */
    char *guard;    /* the statement that runs the guard */
};

/*
 * A COMMIT whose wait for the synchronous standby is cancelled succeeds, with only a warning. The
 * writes that travel with it may bring others: from an operator's trigger, which have a context, or
 * about transaction ids that are running out.
 */
static void take_notice(void *context, const PGresult *notice)
{
    struct seq_store *store = context;
    const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
    const char *source = PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION);
    bool is_other = PQresultErrorField(notice, PG_DIAG_CONTEXT) ||
                    g_strcmp0(source, "GetNewTransactionId") == 0;
    store->warned |= g_strcmp0(severity, "WARNING") == 0 && !is_other;
}

/* The statement that makes unqualified names mean the configured schema, or NULL. */
static char *path_statement(const struct seq_store *store, const char *scope)
{
    const char *schema = seq_setting(store->settings, "schema");
    if (!schema)
        return NULL;
    g_autoptr(GString) name = g_string_new(schema);
    g_string_replace(name, "\"", "\"\"", 0);
    return g_strdup_printf("SET %s search_path = \"%s\"; ", scope, name->str);
}

/* A pooler greets its clients with a process id of its own making. */
static enum seq_outcome claim_session(struct seq_store *store, struct seq_error *error)
{
    struct session *session = store->own;
    int64_t served_by = 0;
    sql_add(store, "SELECT pg_backend_pid()");
    TRY(sql_number(store, &served_by, error));
    session->is_own = served_by == PQbackendPID(store_native(store));
    if (!session->is_own) {
        session->set_path = path_statement(store, "LOCAL");
        return SEQ_DONE;
    }
    g_autofree char *set_path = path_statement(store, "SESSION");
    g_string_assign(store->query, set_path ? set_path : "");
    return sql_do(store, "SET plan_cache_mode = force_generic_plan", error);
}

void session_release(struct seq_store *store)
{
    struct session *session = store->own;
    prepared_clear(&session->prepared);
    g_free(session->set_path);
    g_free(session->guard);
    g_free(session);
}

/* The receiver also keeps libpq from printing notices into our log. */
enum seq_outcome session_prepare(struct seq_store *store, struct seq_error *error)
{
    PQsetNoticeReceiver(store_native(store), take_notice, store);
    struct session *session = store->own = g_new0(struct session, 1);
    prepared_init(&session->prepared);
    return claim_session(store, error);
}

enum seq_outcome session_prepare_guard(struct seq_store *store, struct seq_error *error)
{
    struct session *session = store->own;
    g_autofree char *guard = NULL;
    TRY(guard_make(store, !session->is_own, &guard, error));
    session->guard = g_strdup(session->is_own ? "EXECUTE micro_seq_guard" : guard);
    if (!session->is_own)
        return SEQ_DONE;
    sql_add(store, "PREPARE micro_seq_guard AS $s", guard);
    return sql_run(store, NULL, NULL, error);
}

const char *session_odd_encoding(const struct seq_store *store)
{
    const char *encoding = PQparameterStatus(store_native(store), "server_encoding");
    return g_strcmp0(encoding, "UTF8") == 0 ? NULL : encoding;
}

static bool is_between_transactions(const struct seq_store *store)
{
    return PQtransactionStatus(store_native(store)) == PQTRANS_IDLE;
}

/*
 * The idle time-out ends the transaction of a server that has frozen. To SERIALIZABLE, a scan of a
 * small table would count as reading every row of it. A commit that missed the standby shows only
 * as a warning. `scope` is LOCAL or SESSION; NULL restores the defaults.
 */
static void add_write_settings(const struct seq_store *store, GString *query, const char *scope)
{
    g_autofree char *lock_wait = g_strdup_printf("%" PRId64, store_lock_wait_ms(store));
    g_autofree char *timeout = g_strdup_printf("%" PRId64, store->access.timeout_ms);
    const char *const settings[][2] = {
        {"lock_timeout", lock_wait},
        {"statement_timeout", timeout},
        {"idle_in_transaction_session_timeout", timeout},
        {"enable_seqscan", "off"},
        {"jit", "off"},
        {"client_min_messages", "warning"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (scope)
            g_string_append_printf(query, "SET %s %s = %s; ", scope, settings[i][0],
                                   settings[i][1]);
        else
            g_string_append_printf(query, "RESET %s; ", settings[i][0]);
}

/*
 * Sending the settings with every transaction would cost a draw a tenth of its time, so our own
 * session keeps them until it reads. They go alone, because a rollback would undo them.
 */
static enum seq_outcome switch_settings(struct seq_store *store, struct seq_error *error)
{
    struct session *session = store->own;
    g_autofree char *waiting = g_strdup(store->query->str);
    add_write_settings(store, g_string_truncate(store->query, 0),
                       store->writing ? "SESSION" : NULL);
    TRY(query_send(store, NULL, NULL, error));
    g_string_assign(store->query, waiting);
    session->is_set_for_writing = store->writing;
    return SEQ_DONE;
}

/* For a held statement that returns rows which nobody needs. */
static void skip_rows(struct seq_store *store)
{
    g_array_append_vals(store->readers, &(struct reader){0}, 1);
}

/*
 * Servers queue at the lock on an empty table; racing for the row would fail two in five of their
 * transactions. All this travels with the first query.
 */
enum seq_outcome session_begin(struct seq_store *store, enum seq_mode mode,
                               struct seq_error *error G_GNUC_UNUSED)
{
    struct session *session = store->own;
    prepared_settle(&session->prepared, false); /* a rollback may have dropped some unsent */
    if (mode == SEQ_SNAPSHOT) {
        g_string_assign(store->query, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ");
        return SEQ_DONE;
    }
    g_string_assign(store->query, "BEGIN ISOLATION LEVEL SERIALIZABLE; ");
    if (!session->is_own)
        add_write_settings(store, store->query, "LOCAL");
    g_string_append_printf(store->query, "LOCK TABLE micro_seq_lock IN EXCLUSIVE MODE; %s; ",
                           session->guard);
    skip_rows(store);
    return SEQ_DONE;
}

static enum seq_outcome explain(const struct seq_store *store, enum seq_outcome outcome,
                                struct seq_error *error)
{
    int code = store->error_code;
    if (code == sqlstate("22012"))
        return sql_fail_guard(error);
    if (code == sqlstate("22P02"))
        return guard_explain(error);

    /* A character that it lacks, or a text that is too long because it counts bytes. */
    bool about_text = code == sqlstate("22P05") || code == sqlstate("22001");
    const char *encoding = about_text ? session_odd_encoding(store) : NULL;
    if (encoding)
        return sql_fail(error, outcome,
                        "the database's encoding is %s, which cannot hold this text; it needs UTF8",
                        encoding);
    return outcome;
}

/* A plan is kept only under the settings for writing, which rule out a scan. */
static bool keeps_plans(const struct seq_store *store)
{
    const struct session *session = store->own;
    return session->is_own && (store->writing || (store->is_brief && session->is_set_for_writing));
}

void session_hold(struct seq_store *store)
{
    struct session *session = store->own;
    if (keeps_plans(store) && store->recurs)
        prepared_add(&session->prepared, store);
    else
        query_add_statement(store);
}

/* Only an error stops the rest of a query, so a miss divides by zero. */
void session_hold_guarded(struct seq_store *store, int64_t rows)
{
    g_string_prepend(store->sql, "WITH changed AS (");
    sql_add(store, " RETURNING 1) SELECT 1 / (COUNT(*) = $n)::int FROM changed", rows);
    session_hold(store);
    skip_rows(store);
}

enum seq_outcome session_execute(struct seq_store *store, cells_fn *each, void *context,
                                 struct seq_error *error)
{
    struct session *session = store->own;
    if (session->is_own && session->is_set_for_writing != store->writing && !store->is_brief &&
        is_between_transactions(store))
        TRY(switch_settings(store, error));
    /* The statements of one query are one transaction, which a BEGIN among them prolongs. */
    if (session->set_path && is_between_transactions(store))
        g_string_prepend(store->query, session->set_path);

    session_hold(store);
    enum seq_outcome outcome = batch_send(store, (struct reader){each, context}, error);
    prepared_settle(&session->prepared, outcome == SEQ_DONE && keeps_plans(store));
    return outcome == SEQ_FAILED ? explain(store, outcome, error) : outcome;
}
