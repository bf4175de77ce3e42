#include "pgsql/guard.h"

#include "dbi/server.h"

/* The guard fails by casting this, followed by the reason, to a number. The error quotes it. */
#define OBJECTION "micro-seq objects to "

#define OTHER_TABLES "other tables"

/*
 * The parts of the fingerprint. A dump that is restored into two fresh clusters gets the same OIDs
 * in both, so the cluster's identifier counts too. A standby shares that with its primary.
 */
#define CLUSTER_ID "(SELECT system_identifier FROM pg_control_system())"
#define DATABASE_OID "(SELECT oid FROM pg_database WHERE datname = current_database())"
#define TABLE_OIDS                                                    \
    "'mdm_sequence'::regclass::oid, 'micro_seq_key'::regclass::oid, " \
    "'micro_seq_ledger'::regclass::oid, 'micro_seq_meta'::regclass::oid"

static const char *const must_be_on[] = {"fsync", "full_page_writes"};

/* An expression that gives a text of digits and colons, and that text. */
struct sign {
    const char *sql;
    char value[sizeof((struct seq_store *)NULL)->fingerprint];
};

static enum seq_outcome fail_replaced(struct seq_error *error)
{
    return sql_fail(error, SEQ_LOST, "the tables have been replaced");
}

static void take_sign(void *context, const struct cell *cells)
{
    struct sign *sign = context;
    g_strlcpy(sign->value, cells[0].text, sizeof sign->value);
}

static enum seq_outcome read_sign(struct seq_store *store, struct sign *sign,
                                  struct seq_error *error)
{
    sql_add(store, "SELECT $s", sign->sql);
    return sql_run(store, take_sign, sign, error);
}

/* Some hosting services take away the right to read the cluster's identifier. */
static enum seq_outcome read_fingerprint(struct seq_store *store, struct sign *sign,
                                         struct seq_error *error)
{
    int64_t may_read = 0;
    sql_add(store, "SELECT has_function_privilege('pg_control_system()', 'EXECUTE')::int");
    TRY(sql_number(store, &may_read, error));
    sign->sql = may_read ? "concat_ws(':', " CLUSTER_ID ", " DATABASE_OID ", " TABLE_OIDS ")"
                         : "concat_ws(':', " DATABASE_OID ", " TABLE_OIDS ")";
    TRY(read_sign(store, sign, error));
    g_strlcpy(store->fingerprint, sign->value, sizeof store->fingerprint);
    return SEQ_DONE;
}

enum seq_outcome guard_make(struct seq_store *store, bool is_pooled, char **statement,
                            struct seq_error *error)
{
    struct sign sign = {0};
    TRY(read_fingerprint(store, &sign, error));
    /* Only a pooler can lead one connection to another database, and asking for that is slow. */
    if (!is_pooled) {
        sign.sql = "concat_ws(':', " TABLE_OIDS ")";
        TRY(read_sign(store, &sign, error));
        if (!g_str_has_suffix(store->fingerprint, sign.value))
            return fail_replaced(error);
    }

    /* Setting synchronous_commit to the value that it has keeps a reload from changing it. */
    GString *sql =
        g_string_new("SELECT set_config('synchronous_commit', "
                     "COALESCE(NULLIF(current_setting('synchronous_commit'), 'off'), 'on'), true)");
    g_string_append_printf(sql, ", (CASE WHEN %s <> '%s' THEN '" OBJECTION OTHER_TABLES "'",
                           sign.sql, sign.value);
    for (size_t i = 0; i < G_N_ELEMENTS(must_be_on) && !server_allows_weak(store); i++)
        g_string_append_printf(sql, " WHEN current_setting('%s') = 'off' THEN '" OBJECTION "%s'",
                               must_be_on[i], must_be_on[i]);
    *statement = g_string_free(g_string_append(sql, " END)::int"), FALSE);
    return SEQ_DONE;
}

enum seq_outcome guard_explain(struct seq_error *error)
{
    if (strstr(error->message, OBJECTION OTHER_TABLES))
        return fail_replaced(error);
    const char *objection = strstr(error->message, OBJECTION);
    for (size_t i = 0; objection && i < G_N_ELEMENTS(must_be_on); i++)
        if (g_str_has_prefix(objection + strlen(OBJECTION), must_be_on[i]))
            return server_refuse_weak(must_be_on[i], "on", error);
    return SEQ_FAILED;
}
