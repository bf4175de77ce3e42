#include "dbi/survey.h"

#include "dbi/server.h"

#include <stdarg.h>

#define ROW_RIGHTS "SELECT INSERT UPDATE DELETE"

static const struct needs {
    unsigned databases;
    const char *table;
    const char *to_draw;
    const char *to_migrate; /* on MySQL; on PostgreSQL that takes the table's owner */
} needs[] = {
    {PGSQL | MYSQL, "mdm_sequence", "SELECT INSERT UPDATE", "CREATE"},
    {PGSQL | MYSQL, "micro_seq_key", ROW_RIGHTS, "CREATE ALTER"},
    {PGSQL | MYSQL, "micro_seq_ledger", "SELECT INSERT UPDATE", "CREATE ALTER"},
    {PGSQL | MYSQL, "micro_seq_meta", ROW_RIGHTS, "CREATE ALTER"},
    {PGSQL | MYSQL, "micro_seq_ticket", ROW_RIGHTS, "CREATE"},
    {MYSQL, "micro_seq_schema", "SELECT UPDATE", "CREATE INSERT"},
    {PGSQL, "micro_seq_schema", "SELECT", ""},
    {PGSQL, "micro_seq_lock", "UPDATE", ""},
};

void survey_report(const struct seq_survey *survey, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    survey->problem(survey->context, text);
}

void survey_report_weak(const struct seq_store *store, const struct seq_survey *survey,
                        const char *setting, const char *durable_value)
{
    struct seq_error weak;
    server_refuse_weak(setting, durable_value, &weak);
    if (!server_allows_weak(store))
        survey_report(survey, "%s", weak.message);
}

static enum seq_outcome survey_table(struct seq_store *store, struct seq_survey *survey,
                                     const struct rights_check *check, const struct needs *need,
                                     struct seq_error *error)
{
    bool migrates = !survey->is_current && store->dialect->database == MYSQL;
    g_autofree char *all = g_strjoin(" ", need->to_draw, migrates ? need->to_migrate : NULL, NULL);
    g_auto(GStrv) rights = g_strsplit(all, " ", -1);
    g_autoptr(GString) lacking = g_string_new(NULL);
    for (char **right = rights; *right; right++) {
        bool is_lacking = false;
        TRY(check->lacks(store, need->table, *right, &is_lacking, error));
        if (is_lacking)
            g_string_append_printf(lacking, "%s%s", lacking->len > 0 ? ", " : "", *right);
    }
    if (strcmp(need->table, "mdm_sequence") == 0)
        survey->may_read_rows = survey->has_rows && !strstr(lacking->str, "SELECT");
    /* MySQL grants nothing on a table that does not exist yet, unless CREATE is among it. */
    const char *create = migrates && !strstr(lacking->str, "CREATE") ? ", CREATE" : "";
    if (lacking->len > 0)
        survey_report(survey,
                      "the account lacks rights on %s; have an administrator run: "
                      "GRANT %s%s ON %s.%s TO %s",
                      need->table, lacking->str, create, check->schema, need->table,
                      check->account);
    return SEQ_DONE;
}

enum seq_outcome survey_rights(struct seq_store *store, struct seq_survey *survey,
                               const struct rights_check *check, struct seq_error *error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
        if (needs[i].databases & store->dialect->database)
            TRY(survey_table(store, survey, check, &needs[i], error));
    return SEQ_DONE;
}
