#include "pgsql/prepared.h"

void prepared_init(struct prepared *prepared)
{
    *prepared =
        (struct prepared){.names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

void prepared_clear(struct prepared *prepared)
{
    g_hash_table_unref(prepared->names);
}

static void append_prepare(GString *query, const char *name, const char *sql)
{
    g_string_append_printf(query, "PREPARE %s AS ", name);
    for (unsigned number = 0; *sql; sql++) {
        if (*sql == '?')
            g_string_append_printf(query, "$%u", ++number);
        else
            g_string_append_c(query, *sql);
    }
    g_string_append(query, "; ");
}

static void append_execute(struct seq_store *store, const char *name)
{
    g_string_append(g_string_append(store->query, "EXECUTE "), name);
    for (guint i = 0; i < store->values->len; i++) {
        g_string_append_c(store->query, i == 0 ? '(' : ',');
        query_add_value(store, i);
    }
    g_string_append_c(store->query, ')');
}

bool prepared_add(const struct prepared *prepared, struct seq_store *store)
{
    const char *name = g_hash_table_lookup(prepared->names, store->sql->str);
    if (name)
        append_execute(store, name);
    return name != NULL;
}

enum seq_outcome prepared_run(struct prepared *prepared, struct seq_store *store, cells_fn *each,
                              void *context, struct seq_error *error)
{
    if (prepared_add(prepared, store))
        return query_send(store, each, context, error);

    /* No rollback undoes a PREPARE, so a query that failed may have used up its name. */
    g_autofree char *name = g_strdup_printf("micro_seq_%u", ++prepared->attempts);
    append_prepare(store->query, name, store->sql->str);
    append_execute(store, name);
    TRY(query_send(store, each, context, error));
    g_hash_table_insert(prepared->names, g_strdup(store->sql->str), g_steal_pointer(&name));
    return SEQ_DONE;
}
