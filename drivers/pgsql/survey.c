#include "pgsql/survey.h"

#include "dbi/survey.h"

/* Where the tables are, or would be created. */
#define SCHEMA                                                                           \
    "COALESCE((SELECT nspname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace" \
    " WHERE pg_class.oid = to_regclass('mdm_sequence')), current_schema())"

struct facts {
    char account[160];
    char schema[160];
    bool may_migrate;
};

static void take_facts(void *context, const struct cell *cells)
{
    struct facts *facts = context;
    g_strlcpy(facts->account, cells[0].text, sizeof facts->account);
    g_strlcpy(facts->schema, cells[1].null ? "" : cells[1].text, sizeof facts->schema);
    facts->may_migrate = cell_number(&cells[2], 0) != 0;
}

/* A table that is yet to be created gives null, and lacks nothing. */
static enum seq_outcome lacks(struct seq_store *store, const char *table, const char *right,
                              bool *is_lacking, struct seq_error *error)
{
    int64_t has = 1;
    sql_add(store, "SELECT has_table_privilege(to_regclass($t), $t)::int", table, right);
    TRY(sql_number(store, &has, error));
    *is_lacking = !has;
    return SEQ_DONE;
}

static enum seq_outcome survey_settings(struct seq_store *store, const struct seq_survey *survey,
                                        struct seq_error *error)
{
    static const char *const must_be_on[] = {"fsync", "full_page_writes"};
    for (size_t i = 0; i < G_N_ELEMENTS(must_be_on); i++) {
        int64_t is_on = 0;
        sql_add(store, "SELECT current_setting($t)::bool::int", must_be_on[i]);
        TRY(sql_number(store, &is_on, error));
        if (!is_on)
            survey_report_weak(store, survey, must_be_on[i], "on");
    }
    return SEQ_DONE;
}

enum seq_outcome survey_server(struct seq_store *store, struct seq_survey *survey,
                               struct seq_error *error)
{
    TRY(survey_settings(store, survey, error));
    if (!survey->has_rows)
        TRY(store->dialect->check_creation(store, error));

    struct facts facts = {0};
    sql_add(store,
            "SELECT quote_ident(current_user), quote_ident(" SCHEMA "),"
            " (has_schema_privilege(" SCHEMA ", 'CREATE') AND NOT EXISTS (SELECT FROM pg_class"
            " WHERE relname IN ('micro_seq_key', 'micro_seq_ledger', 'micro_seq_meta')"
            " AND pg_table_is_visible(oid) AND NOT pg_has_role(relowner, 'USAGE')))::int");
    TRY(sql_run(store, take_facts, &facts, error));
    if (!survey->is_current && !facts.may_migrate)
        survey_report(survey,
                      "the account may not %s the tables; have an administrator apply the output "
                      "of `micro-seq schema pgsql`, and then check again",
                      survey->has_rows ? "migrate" : "create");
    return survey_rights(store, survey, &(struct rights_check){lacks, facts.account, facts.schema},
                         error);
}
