#include "pgsql/prepared.h"

/* An INSERT has a form for each choice of constant columns, and each takes the server's memory. */
enum {
    PREPARED_MAX = 300
};

void prepared_init(struct prepared *prepared)
{
    *prepared =
        (struct prepared){.names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          .unconfirmed = g_ptr_array_new()};
}

void prepared_clear(struct prepared *prepared)
{
    g_hash_table_unref(prepared->names);
    g_ptr_array_unref(prepared->unconfirmed);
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

void prepared_add(struct prepared *prepared, struct seq_store *store)
{
    char *name = g_hash_table_lookup(prepared->names, store->sql->str);
    if (!name && g_hash_table_size(prepared->names) >= PREPARED_MAX) {
        query_add_statement(store);
        return;
    }
    if (!name) {
        /* No rollback undoes a PREPARE, so a query that failed may have used up its name. */
        name = g_strdup_printf("micro_seq_%u", ++prepared->attempts);
        char *sql = g_strdup(store->sql->str);
        g_hash_table_insert(prepared->names, sql, name);
        g_ptr_array_add(prepared->unconfirmed, sql);
        append_prepare(store->query, name, sql);
    }
    append_execute(store, name);
}

void prepared_settle(struct prepared *prepared, bool succeeded)
{
    for (guint i = 0; !succeeded && i < prepared->unconfirmed->len; i++)
        g_hash_table_remove(prepared->names, prepared->unconfirmed->pdata[i]);
    g_ptr_array_set_size(prepared->unconfirmed, 0);
}
