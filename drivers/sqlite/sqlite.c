/* SQLite, in write-ahead mode. */
#include "dbi/store.h"
#include "dbi/survey.h"
#include "sqlite/connection.h"
#include "sqlite/memo.h"

#include <unistd.h>

static void take_index(void *context, const struct cell *cells)
{
    struct seq_store *store = context;
    g_snprintf(store->index_hint, sizeof store->index_hint, " INDEXED BY %s", cells[0].text);
}

/* After an ANALYZE of small tables, SQLite would scan them however large they grow. */
static enum seq_outcome inspect(struct seq_store *store, struct seq_traits *traits G_GNUC_UNUSED,
                                struct seq_error *error)
{
    sql_add(store,
            "SELECT l.name FROM pragma_index_list('mdm_sequence') l, pragma_index_info(l.name) c "
            "WHERE origin = 'u' AND seqno = 0 AND c.name = 'prefix'");
    return sql_run(store, take_index, store, error);
}

/* The folder takes the log. */
static enum seq_outcome survey(struct seq_store *store, struct seq_survey *found,
                               struct seq_error *error G_GNUC_UNUSED)
{
    const char *path = seq_setting(store->settings, "path");
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(path, W_OK) != 0 || access(folder, W_OK) != 0)
        survey_report(found,
                      "this user cannot write %s or its folder; give it the right to write both",
                      path);
    found->may_read_rows = found->has_rows;
    return SEQ_DONE;
}

static enum seq_outcome begin_migration(struct seq_store *store, struct seq_error *error)
{
    return sqlite_begin(store, SEQ_WRITE, error);
}

/*
 * SQLite has no conditional DDL, but the file to attach is an expression. The dummy table has
 * the columns that steps rename or drop.
 */
static void script_unless(GString *script, const char *done, const char *table, const char *change)
{
    g_autoptr(GString) attached = g_string_new(change);
    g_string_replace(attached, "ALTER TABLE ", "ALTER TABLE target.", 1);
    g_string_append_printf(
        script,
        "-- Changes this database, or a dummy in memory if it has the change already.\n"
        "ATTACH (SELECT CASE WHEN (\n    %s\n"
        ") THEN ':memory:' ELSE file END FROM pragma_database_list WHERE name = 'main') AS "
        "target;\n"
        "CREATE TABLE IF NOT EXISTS target.%s (version, replays);\n"
        "%s;\n"
        "DETACH target;\n",
        done, table, attached->str);
}

static const struct dialect sqlite = {
    .database = SQLITE,
    .name = "sqlite",
    .dbi_name = "sqlite3",
    .connect = sqlite_connect,
    .prepare = sqlite_prepare,
    .inspect = inspect,
    .survey = survey,
    .begin = sqlite_begin,
    .release = sqlite_release,
    .execute = sqlite_execute,
    .interrupt = sqlite_interrupt,
    .begin_migration = begin_migration,
    .script_unless = script_unless,
    .count_table = "SELECT COUNT(*) FROM sqlite_master WHERE name = '$TABLE'",
    .count_column = "SELECT COUNT(*) FROM pragma_table_info('$TABLE') WHERE name = '$NAME'",
    .id_type = "INTEGER PRIMARY KEY",
    .exact_type = "TEXT",
    .long_type = "TEXT",
    .time_type = "TEXT",
    .table_options = "",
    .chunk = 1, /* so that the text of a prepared statement never changes */
    /* SQLite then opens a table's indexes once for several, and keeps no undo journal. */
    .bulk = 8,
    .time_as_text = "$s",
    .exact_text = "$s",
    .for_update = "",
    .use_primary_key = " INDEXED BY sqlite_autoindex_$s_1",
    .use_ledger_index = " INDEXED BY micro_seq_ledger_$s",
    .has_on_conflict = true,
    .has_partial_indexes = true,
};

static const struct seq_option options[] = {{"path", SEQ_OPTION_PATH, true}, {0}};

static const char *check(const struct seq_settings *settings, struct seq_error *error)
{
    const char *path = seq_setting(settings, "path");
    if (!g_str_has_suffix(path, "/:memory:") && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return NULL;
    sql_fail(error, SEQ_FAILED, "expected the path of a file, since counters must last");
    return "path";
}

static char *address(const struct seq_settings *settings)
{
    return g_canonicalize_filename(seq_setting(settings, "path"), NULL);
}

DEFINE_DRIVER(sqlite, MEMO_SLOTS(FILL_MEMO_SLOT).module.options = options, .module.check = check,
              .address = address, .flush = sqlite_flush);
