#include "mysql/survey.h"

#include "dbi/survey.h"
#include "mysql/guard.h"

/*
 * The catalogue hides rights that come from roles, so the server is given a statement that needs
 * the right. It checks rights first, even on a table that does not exist. PREPARE runs nothing. An
 * ALTER is checked only when it runs, so that one is bound to fail.
 */
static enum seq_outcome lacks(struct seq_store *store, const char *table, const char *right,
                              bool *is_lacking, struct seq_error *error)
{
    static const char *const statements[][2] = {
        {"SELECT", "PREPARE probe FROM 'SELECT * FROM $s'"},
        {"INSERT", "PREPARE probe FROM 'INSERT INTO $s () VALUES ()'"},
        {"UPDATE", "PREPARE probe FROM 'UPDATE $s SET no_such_column = 0'"},
        {"DELETE", "PREPARE probe FROM 'DELETE FROM $s'"},
        {"CREATE", "PREPARE probe FROM 'CREATE TABLE IF NOT EXISTS $s (id INT)'"},
        {"ALTER", "ALTER TABLE $s DROP COLUMN no_such_column"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        if (strcmp(statements[i][0], right) == 0)
            sql_add(store, statements[i][1], table);
    enum seq_outcome outcome = sql_run(store, NULL, NULL, error);

    bool is_denied = store->error_code == 1142 || store->error_code == 1143;
    *is_lacking = outcome == SEQ_FAILED && is_denied;
    return outcome == SEQ_LOST ? outcome : SEQ_DONE;
}

struct facts {
    const struct seq_store *store;
    const struct seq_survey *survey;
    char *account;
    char *schema;
};

/* Free with g_free(). */
static char *quoted(const char *name, size_t length)
{
    GString *text = g_string_new_len(name, (gssize)length);
    g_string_replace(text, "`", "``", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(text, '`'), '`'), FALSE);
}

static void take_facts(void *context, const struct cell *cells)
{
    struct facts *facts = context;
    const char *account = cells[0].text;
    const char *at = strrchr(account, '@');
    g_autofree char *user = quoted(account, at ? (size_t)(at - account) : strlen(account));
    g_autofree char *host = at ? quoted(at + 1, strlen(at + 1)) : NULL;
    facts->account = g_strjoin("@", user, host, NULL);
    facts->schema = quoted(cells[1].text, strlen(cells[1].text));

    if (cell_number(&cells[2], 0))
        survey_report(facts->survey,
                      "the server is read-only; give the backend the primary's address");
    if (cell_number(&cells[3], 0))
        survey_report_weak(facts->store, facts->survey, "innodb_flush_log_at_trx_commit", "1");
    if (cell_number(&cells[4], 0))
        survey_report_weak(facts->store, facts->survey, "sync_binlog", "1");
}

static void take_other_engine(void *context, const struct cell *cells)
{
    const struct facts *facts = context;
    survey_report(facts->survey,
                  "the table %s has no SERIALIZABLE transactions; have an administrator run: "
                  "ALTER TABLE %s.%s ENGINE = InnoDB",
                  cells[0].text, facts->schema, cells[0].text);
}

static enum seq_outcome look(struct seq_store *store, struct seq_survey *survey,
                             struct facts *facts, struct seq_error *error)
{
    sql_add(store, "SELECT CURRENT_USER(), DATABASE(), CONCAT(@@read_only) NOT IN ('0', "
                   "'OFF'), " FLUSHES_WEAKLY ", " LOGS_WEAKLY);
    TRY(sql_run(store, take_facts, facts, error));
    sql_add(store, "SELECT table_name" FROM_OTHER_ENGINES);
    TRY(sql_run(store, take_other_engine, facts, error));
    return survey_rights(store, survey,
                         &(struct rights_check){lacks, facts->account, facts->schema}, error);
}

enum seq_outcome survey_server(struct seq_store *store, struct seq_survey *survey,
                               struct seq_error *error)
{
    struct facts facts = {.store = store, .survey = survey};
    enum seq_outcome outcome = look(store, survey, &facts, error);
    g_free(facts.account);
    g_free(facts.schema);
    return outcome;
}
