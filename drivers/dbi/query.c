#include "dbi/query.h"

#include "common/text.h"
#include "dbi/tables.h"

void query_quote(GString *query, const char *text, const char *doubled)
{
    g_string_append_c(query, '\'');
    for (size_t plain; text[plain = strcspn(text, doubled)]; text += plain + 1) {
        g_string_append_len(query, text, (gssize)plain + 1);
        g_string_append_c(query, text[plain]);
    }
    g_string_append(query, text);
    g_string_append_c(query, '\'');
}

void query_add_value(struct seq_store *store, guint index)
{
    const struct cell *value = &g_array_index(store->values, struct cell, index);
    if (value->text)
        store->dialect->quote(store->query, value->text);
    else if (value->null)
        g_string_append(store->query, "NULL");
    else
        append_number(store->query, value->number);
}

static struct cell read_cell(dbi_result result, unsigned column)
{
    if (dbi_result_field_is_null_idx(result, column))
        return (struct cell){.null = true};
    unsigned short type = dbi_result_get_field_type_idx(result, column);
    if (type != DBI_TYPE_STRING && type != DBI_TYPE_BINARY)
        return (struct cell){.number = dbi_result_get_as_longlong_idx(result, column)};
    const char *text = type == DBI_TYPE_STRING
                           ? dbi_result_get_string_idx(result, column)
                           : (const char *)dbi_result_get_binary_idx(result, column);
    return (struct cell){.text = text ? text : ""};
}

struct reader query_reader(const struct seq_store *store, guint index, struct reader last)
{
    return index < store->readers->len ? g_array_index(store->readers, struct reader, index) : last;
}

/*
 * A writer that is not SERIALIZABLE can take a prefix that we read as free; the next attempt sees
 * its row. Any other unique index is the operator's, and would only refuse us again.
 */
enum seq_outcome query_fail(struct seq_store *store, int code, const char *message,
                            struct seq_error *error)
{
    store->error_code = code;
    enum seq_outcome outcome = store->dialect->classify(code);
    bool taken = outcome == SEQ_FAILED && store->writing && strstr(message, PREFIX_CONSTRAINT);
    return sql_fail(error, taken ? SEQ_CONFLICT : outcome, "%s", message);
}

enum seq_outcome query_send(struct seq_store *store, cells_fn *each, void *context,
                            struct seq_error *error)
{
    dbi_result result = dbi_conn_query(store->connection, store->query->str);
    g_string_truncate(store->query, 0);
    if (!result) {
        const char *message = NULL;
        int code = dbi_conn_error(store->connection, &message);
        return query_fail(store, code, message ? message : "error", error);
    }
    store->affected = (int64_t)dbi_result_get_numrows_affected(result);
    unsigned columns = MIN(dbi_result_get_numfields(result), MAX_CELLS);
    for (unsigned long long left = each ? dbi_result_get_numrows(result) : 0; left > 0; left--) {
        struct cell cells[MAX_CELLS] = {0};
        dbi_result_next_row(result);
        for (unsigned i = 0; i < columns; i++)
            cells[i] = read_cell(result, i + 1);
        each(context, cells);
    }
    dbi_result_free(result);
    return SEQ_DONE;
}

void query_add_statement(struct seq_store *store)
{
    const char *rest = store->sql->str;
    for (guint i = 0; i < store->values->len; i++) {
        size_t plain = strcspn(rest, "?");
        g_string_append_len(store->query, rest, (gssize)plain);
        query_add_value(store, i);
        rest += plain + 1;
    }
    g_string_append(store->query, rest);
}
