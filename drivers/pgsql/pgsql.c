/* PostgreSQL. Behind a pooler it keeps no state in the session, which is not its own there. */
#include "dbi/server.h"
#include "dbi/store.h"
#include "pgsql/prepared.h"

#include <inttypes.h>

static void set(const struct seq_store *store, const char *option, const char *value)
{
    if (value)
        dbi_conn_set_option(store->connection, option, (char *)value);
}

static enum seq_outcome connect_server(struct seq_store *store, struct seq_error *error)
{
    const struct seq_settings *settings = store->settings;
    g_autofree char *hosts = server_list(settings, "host");
    g_autofree char *ports = server_list(settings, "port");
    set(store, "host", hosts);
    set(store, "port", ports);
    set(store, "pgsql_client_encoding", "UTF8");
    set(store, "pgsql_application_name", "micro-seq");
    set(store, "pgsql_target_session_attrs", "read-write");
    if (seq_setting(settings, "tls_ca")) {
        set(store, "pgsql_sslmode", "verify-full");
        set(store, "pgsql_gssencmode", "disable");
        set(store, "pgsql_sslrootcert", seq_setting(settings, "tls_ca"));
        set(store, "pgsql_sslcert", seq_setting(settings, "tls_certificate"));
        set(store, "pgsql_sslkey", seq_setting(settings, "tls_key"));
    }
    enum seq_outcome outcome = server_connect(store, error);
    /* libpq gives no SQLSTATE for a refused connection. */
    g_autofree char *unknown =
        g_strdup_printf("database \"%s\" does not exist", seq_setting(settings, "database"));
    bool missing = outcome == SEQ_LOST && strstr(error->message, unknown);
    return missing && !store->access.may_create ? SEQ_MISSING : outcome;
}

typedef void notice_fn(void *context, const void *notice);
typedef notice_fn *set_receiver_fn(void *connection, notice_fn *receiver, void *context);
typedef const char *notice_field_fn(const void *notice, int field);

/* A COMMIT whose wait for the synchronous standby is cancelled succeeds, with only a warning. */
static void take_notice(void *context, const void *notice)
{
    const int untranslated_severity = 'V';
    struct seq_store *store = context;
    notice_field_fn *field = (notice_field_fn *)store_native_function(store, "PQresultErrorField");
    store->warned |= g_strcmp0(field(notice, untranslated_severity), "WARNING") == 0;
}

/* A pooler greets its clients with a process id of its own making. */
static enum seq_outcome claim_session(struct seq_store *store, struct seq_error *error)
{
    int (*greeted_as)(void *) = (int (*)(void *))store_native_function(store, "PQbackendPID");
    int64_t served_by = 0;
    sql_add(store, "SELECT pg_backend_pid()");
    TRY(sql_number(store, &served_by, error));
    if (served_by != greeted_as(store_native(store)))
        return SEQ_DONE;
    prepared_init(store->own = g_new(struct prepared, 1));
    return sql_do(store, "SET plan_cache_mode = force_generic_plan", error);
}

static void release(struct seq_store *store)
{
    prepared_clear(store->own);
    g_free(store->own);
}

/* The receiver also keeps libpq from printing notices into our log. */
static enum seq_outcome prepare(struct seq_store *store, struct seq_error *error)
{
    set_receiver_fn *set_receiver =
        (set_receiver_fn *)store_native_function(store, "PQsetNoticeReceiver");
    set_receiver(store_native(store), take_notice, store);
    return claim_session(store, error);
}

/* A plan is kept only from a write transaction, whose settings rule out a scan. */
static enum seq_outcome execute(struct seq_store *store, cells_fn *each, void *context,
                                struct seq_error *error)
{
    enum seq_outcome outcome;
    if (store->own && store->writing && store->recurs) {
        outcome = prepared_run(store->own, store, each, context, error);
    } else {
        query_add_statement(store);
        outcome = query_send(store, each, context, error);
    }
    if (outcome == SEQ_CONFLICT && strstr(error->message, "division by zero"))
        return sql_fail(error, outcome, "another transaction changed a record first");
    return outcome;
}

/* Only the last result of a query comes back, so a miss must be an error: a division by zero. */
static enum seq_outcome defer_update(struct seq_store *store, struct seq_error *error)
{
    g_string_prepend(store->sql, "WITH updated AS (");
    g_string_append(store->sql, " RETURNING 1) SELECT 1 / COUNT(*) FROM updated");
    if (!store->own)
        query_add_statement(store);
    else if (!prepared_add(store->own, store))
        return sql_run(store, NULL, NULL, error);
    g_string_append(store->query, "; ");
    sql_clear(store);
    return SEQ_DONE;
}

static void take_traits(void *context, const struct cell *cells)
{
    struct seq_traits *traits = context;
    if (strcmp(cells[0].text, "off") == 0)
        traits->durability = "fsync is off";
    else if (strcmp(cells[1].text, "off") == 0)
        traits->durability = "synchronous_commit is off";
    if (cell_number(&cells[2], 8) < 8)
        traits->max_sequence = INT32_MAX;
    if (cell_number(&cells[3], 8) < 8)
        traits->max_version = INT32_MAX;
}

static enum seq_outcome inspect(struct seq_store *store, struct seq_traits *traits,
                                struct seq_error *error)
{
    static const char bytes[] = "SELECT attlen::int FROM pg_attribute "
                                "WHERE attrelid = 'mdm_sequence'::regclass AND attname";
    sql_add(store,
            "SELECT current_setting('fsync'), current_setting('synchronous_commit'), "
            "($s = 'sequence'), ($s = 'version')",
            bytes, bytes);
    return sql_run(store, take_traits, traits, error);
}

/*
 * Servers queue at the lock on an empty table; racing for the row would fail two in five of their
 * transactions. A scan of a small table would count as reading every row of it. The idle time-out
 * ends the transaction of a server that has frozen. All this travels with the first query.
 */
static enum seq_outcome begin(struct seq_store *store, enum seq_mode mode,
                              struct seq_error *error G_GNUC_UNUSED)
{
    if (mode == SEQ_SNAPSHOT)
        g_string_assign(store->query, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ");
    else
        g_string_printf(store->query,
                        "BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL lock_timeout = %" PRId64 "; "
                        "SET LOCAL statement_timeout = %" PRId64 "; "
                        "SET LOCAL idle_in_transaction_session_timeout = %" PRId64 "; "
                        "SET LOCAL enable_seqscan = off; SET LOCAL jit = off; "
                        "LOCK TABLE micro_seq_lock IN EXCLUSIVE MODE; ",
                        store_lock_wait_ms(store), store->access.timeout_ms,
                        store->access.timeout_ms);
    return SEQ_DONE;
}

/* New tables go beside mdm_sequence, which need not be first in the account's search path. */
static enum seq_outcome begin_migration(struct seq_store *store, struct seq_error *error)
{
    return sql_do(store,
                  "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = 0; "
                  "SET LOCAL statement_timeout = 0; SET LOCAL jit = off; "
                  "SELECT pg_advisory_xact_lock(hashtext('micro_seq_schema')); "
                  "SELECT set_config('search_path', relnamespace::regnamespace::text, true) "
                  "FROM pg_class WHERE relname = 'mdm_sequence' AND pg_table_is_visible(oid)",
                  error);
}

/* E'' means the same whatever standard_conforming_strings says. */
static void quote(GString *query, const char *text)
{
    g_string_append_c(query, 'E');
    query_quote(query, text, "'\\");
}

/* libdbi reports the SQLSTATE as a number in base 36, and 0 where the server said nothing. */
static enum seq_outcome classify(int code)
{
    static const struct {
        const char *start;
        enum seq_outcome outcome;
    } states[] = {
        {"40001", SEQ_CONFLICT}, {"40P01", SEQ_CONFLICT},
        {"55P03", SEQ_LOCKED},   {"57014", SEQ_LOCKED},
        {"25006", SEQ_REFUSED},  {"53", SEQ_REFUSED},
        {"58", SEQ_REFUSED},     {"00", SEQ_LOST},
        {"08", SEQ_LOST},        {"57", SEQ_LOST},
        {"25P03", SEQ_LOST},     {"22012", SEQ_CONFLICT}, /* from defer_update() */
    };
    char state[] = "00000";
    for (size_t i = strlen(state); code > 0 && i-- > 0; code /= 36)
        state[i] = (G_CSET_DIGITS G_CSET_A_2_Z)[code % 36];
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        if (g_str_has_prefix(state, states[i].start))
            return states[i].outcome;
    return SEQ_FAILED;
}

/* A plan that must sort all the same would look costly enough to be compiled. */
static const char *const allow_sort[] = {"SET LOCAL enable_sort = off; SET LOCAL jit = off; ",
                                         "SET LOCAL enable_sort = on; "};

static const struct dialect pgsql = {
    .database = PGSQL,
    .dbi_name = "pgsql",
    .connect = connect_server,
    .prepare = prepare,
    .inspect = inspect,
    .begin = begin,
    .release = release,
    .execute = execute,
    .defer_update = defer_update,
    .quote = quote,
    .classify = classify,
    .begin_migration = begin_migration,
    .count_table = "SELECT COUNT(*) FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace "
                   "WHERE relname = $t AND nspname = ANY (current_schemas(false))",
    .id_type = "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
    .exact_type = "VARCHAR(255) COLLATE \"C\"",
    .long_type = "TEXT",
    .time_type = "TIMESTAMP",
    .table_options = "",
    .chunk = 1000,
    .now = "(now() AT TIME ZONE 'UTC')",
    .time_as_text = "to_char($s, 'YYYY-MM-DD HH24:MI:SS')",
    .exact_text = "$s",
    .for_update = "",
    .use_primary_key = "",
    .allow_sort = allow_sort,
    .has_arrays = true,
    .has_on_conflict = true,
    .has_partial_indexes = true,
};

static const char *check(const struct seq_settings *settings, struct seq_error *error)
{
    return server_check(settings, true, error);
}

static char *address(const struct seq_settings *settings)
{
    return server_address(settings, "5432");
}

static const struct seq_option options[] = {SERVER_OPTIONS, {0}};

DEFINE_DRIVER(pgsql, options, check, address);
