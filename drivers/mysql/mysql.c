/* MySQL and MariaDB, on our own table or the original's. */
#include "dbi/query.h"
#include "dbi/server.h"
#include "dbi/store.h"
#include "mysql/batch.h"
#include "mysql/connect.h"
#include "mysql/guard.h"
#include "mysql/survey.h"

#include <inttypes.h>

struct session {
    struct client client;
    struct guard guard;
    bool has_written;
};

/* The name must fit 64 characters. */
#define MIGRATION_LOCK "CONCAT('micro_seq_', HEX(CRC32(DATABASE())))"

static enum seq_outcome connect_server(struct seq_store *store, struct seq_error *error)
{
    struct session *session = store->own = g_new0(struct session, 1);
    TRY(connect_mysql(store, error));
    batch_find_client(&session->client, store);
    return SEQ_DONE;
}

static void release(struct seq_store *store)
{
    g_free(store->own);
}

/* Only an error stops the rest of a query, so a miss adds 1 to the highest number. */
static void hold_guarded(struct seq_store *store, int64_t rows)
{
    query_add_statement(store);
    g_string_append_printf(store->query, "; SET @micro_seq = ~0 + (ROW_COUNT() <> %" PRId64 ")",
                           rows);
}

static bool is_miss(const struct seq_store *store, const struct seq_error *error)
{
    return store->error_code == 1690 /* out of range */ && strstr(error->message, "row_count()");
}

static enum seq_outcome execute(struct seq_store *store, cells_fn *each, void *context,
                                struct seq_error *error)
{
    struct session *session = store->own;
    query_add_statement(store);
    enum seq_outcome outcome =
        batch_send(&session->client, store, (struct reader){each, context}, error);
    if (outcome == SEQ_FAILED && is_miss(store, error))
        outcome = sql_fail_guard(error);
    return guard_judge(&session->guard, store, outcome, error);
}

static int64_t lock_wait_seconds(const struct seq_store *store)
{
    return MAX(store_lock_wait_ms(store) / 1000, 1);
}

static void take_tls_version(void *context, const struct cell *cells)
{
    *(bool *)context = cells[1].text && *cells[1].text;
}

static enum seq_outcome prepare(struct seq_store *store, struct seq_error *error)
{
    bool encrypted = false;
    sql_add(store, "SHOW SESSION STATUS LIKE 'Ssl_version'");
    TRY(sql_run(store, take_tls_version, &encrypted, error));
    if (seq_setting(store->settings, "tls_ca") && !encrypted)
        return sql_fail(error, SEQ_REFUSED, "tls_ca is set, but the connection has no TLS");

    TRY(sql_do(store,
               "SET NAMES utf8mb4, autocommit = 1, completion_type = 'NO_CHAIN', "
               "sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
               error));
    int64_t seconds = lock_wait_seconds(store);
    sql_add(store, "SET innodb_lock_wait_timeout = $n, lock_wait_timeout = $n", seconds, seconds);
    TRY(sql_run(store, NULL, NULL, error));
    return sql_do(store, "SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE", error);
}

static int64_t ceiling_of(const char *type)
{
    if (g_str_has_prefix(type, "bigint"))
        return INT64_MAX;
    return strstr(type, "unsigned") ? UINT32_MAX : INT32_MAX;
}

static void take_column(void *context, const struct cell *cells)
{
    struct seq_traits *traits = context;
    const char *name = cells[0].text;
    const char *type = cells[1].text;
    if (g_ascii_strcasecmp(name, "prefix") == 0)
        traits->exact = g_str_has_prefix(type, "varbinary");
    else if (g_ascii_strcasecmp(name, "sequence") == 0)
        traits->max_sequence = ceiling_of(type);
    else if (g_ascii_strcasecmp(name, "version") == 0)
        traits->max_version = ceiling_of(type);
}

static void take_index(void *context, const struct cell *cells)
{
    struct seq_store *store = context;
    if (!strpbrk(cells[0].text, "`?;") && strlen(cells[0].text) < sizeof store->index_hint / 2)
        g_snprintf(store->index_hint, sizeof store->index_hint, " FORCE INDEX (`%s`)",
                   cells[0].text);
}

static enum seq_outcome inspect(struct seq_store *store, struct seq_traits *traits,
                                struct seq_error *error)
{
    sql_add(store, "SHOW COLUMNS FROM mdm_sequence");
    TRY(sql_run(store, take_column, traits, error));
    store->adopted = !traits->exact;
    if (store->adopted)
        store->now = "NOW()";

    sql_add(store, "SELECT index_name FROM information_schema.statistics WHERE table_schema = "
                   "DATABASE() AND table_name = 'mdm_sequence' AND column_name = 'prefix' AND "
                   "seq_in_index = 1");
    TRY(sql_run(store, take_index, store, error));
    int64_t other_engines = 0;
    sql_add(store, "SELECT COUNT(*)" FROM_OTHER_ENGINES);
    TRY(sql_number(store, &other_engines, error));
    traits->serializable = other_engines == 0;
    return SEQ_DONE;
}

static enum seq_outcome survey(struct seq_store *store, struct seq_survey *found,
                               struct seq_error *error)
{
    TRY(survey_server(store, found, error));
    return found->may_read_rows ? inspect(store, &found->traits, error) : SEQ_DONE;
}

static enum seq_outcome begin(struct seq_store *store, enum seq_mode mode, struct seq_error *error)
{
    if (mode == SEQ_SNAPSHOT)
        return sql_do(store,
                      "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; "
                      "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
                      error);
    struct session *session = store->own;
    if (!session->has_written) {
        /* The only limit that both servers have on how long a frozen client keeps its locks. */
        sql_add(store, "SET wait_timeout = $n", MAX(store->access.timeout_ms / 1000, 2));
        TRY(sql_run(store, NULL, NULL, error));
        session->has_written = true;
    }
    g_string_assign(store->query, "BEGIN; ");
    guard_hold(&session->guard, store);
    return SEQ_DONE;
}

/* DDL commits at once, so programs take turns by a lock of the session's. */
static enum seq_outcome begin_migration(struct seq_store *store, struct seq_error *error)
{
    int64_t locked = 0;
    TRY(sql_do(store,
               "SET sql_safe_updates = 0 /*M!100101 , max_statement_time = 0 */ /*!50708 , "
               "max_execution_time = 0 */",
               error));
    sql_add(store, "SELECT GET_LOCK(" MIGRATION_LOCK ", $n)", lock_wait_seconds(store));
    TRY(sql_number(store, &locked, error));
    return locked ? SEQ_DONE
                  : sql_fail(error, SEQ_LOCKED, "another program is migrating the tables");
}

static enum seq_outcome end_migration(struct seq_store *store, struct seq_error *error)
{
    TRY(sql_do(store, "DO RELEASE_LOCK(" MIGRATION_LOCK ")", error));
    return sql_do(store,
                  "SET sql_safe_updates = 0 /*M!100101 , max_statement_time = DEFAULT */ /*!50708 "
                  ", max_execution_time = DEFAULT */",
                  error);
}

/* MySQL has no IF NOT EXISTS for columns and indexes. */
static void script_unless(GString *script, const char *done, const char *table G_GNUC_UNUSED,
                          const char *change)
{
    g_string_append_printf(script, "SET @change = IF((%s), 'DO 0',\n", done);
    query_quote(script, change, "'");
    g_string_append(script, ");\nPREPARE step FROM @change;\nEXECUTE step;\n");
}

/* Hexadecimal means the same in every sql_mode and character set. */
static void quote(GString *query, const char *text)
{
    g_string_append(query, "_utf8mb4 X'");
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        g_string_append_c(query, "0123456789ABCDEF"[*byte >> 4]);
        g_string_append_c(query, "0123456789ABCDEF"[*byte & 15]);
    }
    g_string_append_c(query, '\'');
}

static enum seq_outcome classify(int code)
{
    switch (code) {
    case 1020: /* the row changed since it was read */
    case 1213: /* deadlock */
        return SEQ_CONFLICT;
    case 1205: /* waited too long for a lock */
    case 1969: /* max_statement_time */
    case 3024: /* max_execution_time */
        return SEQ_LOCKED;
    case 1021: /* disk full */
    case 1030: /* error from the storage engine */
    case 1036: /* read-only table */
    case 1114: /* table full */
    case 1290: /* read-only server */
    case 1792: /* read-only transaction */
    case 1836: /* read-only mode */
    case 1874: /* innodb_read_only */
    case 1881: /* innodb_force_recovery */
    case 3989: /* read-only schema */
        return SEQ_REFUSED;
    case 1053: /* shutting down */
    case 1317: /* killed */
    case 1927:
    case 4031: /* idle for too long */
        return SEQ_LOST;
    default: /* the client's own errors, and the server's on the network */
        return code <= 0 || code / 1000 == 2 || (code >= 1152 && code <= 1161) ? SEQ_LOST
                                                                               : SEQ_FAILED;
    }
}

static const struct dialect mysql = {
    .database = MYSQL,
    .name = "mysql",
    .dbi_name = "mysql",
    .connect = connect_server,
    .release = release,
    .prepare = prepare,
    .inspect = inspect,
    .survey = survey,
    .begin = begin,
    .execute = execute,
    .hold = query_add_statement,
    .hold_guarded = hold_guarded,
    .quote = quote,
    .classify = classify,
    .begin_migration = begin_migration,
    .end_migration = end_migration,
    .script_unless = script_unless,
    .count_table = "SELECT COUNT(*) FROM information_schema.tables "
                   "WHERE table_schema = DATABASE() AND table_name = '$TABLE'",
    .count_column =
        "SELECT COUNT(*) FROM information_schema.columns WHERE table_schema = DATABASE()\n"
        "    AND table_name = '$TABLE' AND column_name = '$NAME'",
    .count_index =
        "SELECT COUNT(*) FROM information_schema.statistics WHERE table_schema = DATABASE()\n"
        "    AND table_name = '$TABLE' AND index_name = '$NAME'",
    .id_type = "BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY",
    .exact_type = "VARBINARY(1020)", /* no exact collation has the same name on both servers */
    .long_type = "LONGTEXT",
    .time_type = "DATETIME",
    .table_options = " ENGINE = InnoDB DEFAULT CHARSET = utf8mb4",
    .chunk = 200,
    .now = "UTC_TIMESTAMP()",
    .time_as_text = "DATE_FORMAT($s, '%Y-%m-%d %H:%i:%s')",
    .exact_text = "CONVERT($s USING utf8mb4) COLLATE utf8mb4_bin",
    .for_update = " FOR UPDATE",
    .use_primary_key = " FORCE INDEX (PRIMARY)",
    .use_ledger_index = " FORCE INDEX (micro_seq_ledger_$s)",
};

static const char *check(const struct seq_settings *settings, struct seq_error *error)
{
    return server_check(settings, false, error);
}

static char *address(const struct seq_settings *settings)
{
    return server_address(settings, "3306");
}

static const struct seq_option options[] = {SERVER_OPTIONS, {0}};

DEFINE_DRIVER(mysql, SERVER_SLOTS.module.options = options, .module.check = check,
              .address = address);
