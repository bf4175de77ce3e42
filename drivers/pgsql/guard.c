#include "pgsql/guard.h"

#include "dbi/server.h"

/* The guard fails by casting this, followed by the reason, to a number. The error quotes it. */
#define OBJECTION "micro-seq objects to "

static const char *const must_be_on[] = {"fsync", "full_page_writes"};

/* Setting synchronous_commit to the value that it has keeps a reload from changing it. */
char *guard_statement(const struct seq_store *store)
{
    GString *sql =
        g_string_new("SELECT set_config('synchronous_commit', "
                     "COALESCE(NULLIF(current_setting('synchronous_commit'), 'off'), 'on'), true)");
    for (size_t i = 0; i < G_N_ELEMENTS(must_be_on) && !server_allows_weak(store); i++)
        g_string_append_printf(
            sql, ", (CASE current_setting('%s') WHEN 'off' THEN '" OBJECTION "%s' END)::int",
            must_be_on[i], must_be_on[i]);
    return g_string_free(sql, FALSE);
}

enum seq_outcome guard_explain(struct seq_error *error)
{
    const char *objection = strstr(error->message, OBJECTION);
    for (size_t i = 0; objection && i < G_N_ELEMENTS(must_be_on); i++)
        if (g_str_has_prefix(objection + strlen(OBJECTION), must_be_on[i]))
            return server_refuse_weak(must_be_on[i], "on", error);
    return SEQ_FAILED;
}
