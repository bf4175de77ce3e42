/* PostgreSQL. */
#include "dbi/query.h"
#include "dbi/server.h"
#include "dbi/store.h"
#include "pgsql/session.h"

#include <inttypes.h>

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
    const char *encoding = session_odd_encoding(store);
    if (encoding) {
        sql_fail(&store->warning, SEQ_DONE,
                 "the database's encoding is %s, so some text cannot be stored; it needs UTF8",
                 encoding);
    }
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
 * transactions. To SERIALIZABLE, a scan of a small table would count as reading every row of it.
 * The idle time-out ends the transaction of a server that has frozen. A commit that missed the
 * standby shows only as a warning. All this travels with the first query.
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
                        "SET LOCAL client_min_messages = warning; "
                        "LOCK TABLE micro_seq_lock IN EXCLUSIVE MODE; ",
                        store_lock_wait_ms(store), store->access.timeout_ms,
                        store->access.timeout_ms);
    return SEQ_DONE;
}

static void take_name(void *context, const struct cell *cells)
{
    *(char **)context = g_strdup(cells[0].text);
}

/* New tables in the account's own schema would hide the real ones, and start every counter again.
 */
static enum seq_outcome check_creation(struct seq_store *store, struct seq_error *error)
{
    const char *schema = seq_setting(store->settings, "schema");
    if (schema) {
        int64_t usable = 0;
        sql_add(store, "SELECT cardinality(current_schemas(false))");
        TRY(sql_number(store, &usable, error));
        return usable
                   ? SEQ_DONE
                   : sql_fail(error, store->access.may_create ? SEQ_FAILED : SEQ_MISSING,
                              "schema %s does not exist, or the account lacks USAGE on it", schema);
    }
    g_autofree char *other = NULL;
    sql_add(store, "SELECT nspname::text FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace "
                   "WHERE relname = 'mdm_sequence' AND relpersistence <> 't' "
                   "AND NOT EXISTS (SELECT FROM pg_class c WHERE relname = 'mdm_sequence' "
                   "AND pg_table_is_visible(c.oid)) ORDER BY 1 LIMIT 1");
    TRY(sql_run(store, take_name, &other, error));
    if (!other)
        return SEQ_DONE;
    return sql_fail(error, SEQ_FAILED,
                    "the tables are in schema %s, which is not in this account's search_path or "
                    "lacks a grant of USAGE; set `schema` to the one to use",
                    other);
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
        {"40001", SEQ_CONFLICT}, {"40P01", SEQ_CONFLICT}, {"55P03", SEQ_LOCKED},
        {"57014", SEQ_LOCKED},   {"25006", SEQ_REFUSED},  {"53", SEQ_REFUSED},
        {"58", SEQ_REFUSED},     {"00", SEQ_LOST},        {"08", SEQ_LOST},
        {"57", SEQ_LOST},        {"25P03", SEQ_LOST},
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
    .connect = session_connect,
    .prepare = session_prepare,
    .inspect = inspect,
    .begin = begin,
    .release = session_release,
    .execute = session_execute,
    .defer_update = session_defer_update,
    .quote = quote,
    .classify = classify,
    .check_creation = check_creation,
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
    const char *schema = seq_setting(settings, "schema");
    if (!schema || (*schema && strlen(schema) <= 63))
        return server_check(settings, true, error);
    sql_fail(error, SEQ_FAILED, "expected the name of a schema, of 1 to 63 bytes");
    return "schema";
}

static char *address(const struct seq_settings *settings)
{
    const char *schema = seq_setting(settings, "schema");
    g_autofree char *database = server_address(settings, "5432");
    return g_strconcat(database, schema ? "/" : NULL, schema, NULL);
}

static const struct seq_option options[] = {
    SERVER_OPTIONS, {"schema", SEQ_OPTION_TEXT, false}, {0}};

DEFINE_DRIVER(pgsql, options, check, address);
