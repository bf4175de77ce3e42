/* Building a statement and running it. */
#include "dbi/dialect.h"

#include <stdarg.h>

static void add_number(GString *sql, int64_t number)
{
    char digits[24];
    char *start = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--start = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (number < 0)
        *--start = '-';
    g_string_append_len(sql, start, digits + sizeof digits - start);
}

static void add_text(const struct seq_store *store, const char *text)
{
    if (text)
        store->dialect->quote(store->sql, text);
    else
        g_string_append(store->sql, "NULL");
}

void sql_add(struct seq_store *store, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    for (const char *mark; (mark = strchr(format, '$')); format = mark + 2) {
        g_string_append_len(store->sql, format, mark - format);
        if (mark[1] == 'n')
            add_number(store->sql, va_arg(args, int64_t));
        else if (mark[1] == 't')
            add_text(store, va_arg(args, const char *));
        else
            g_string_append(store->sql, va_arg(args, const char *));
    }
    g_string_append(store->sql, format);
    va_end(args);
}

void sql_quote(GString *sql, const char *text, const char *doubled)
{
    g_string_append_c(sql, '\'');
    for (size_t plain; text[plain = strcspn(text, doubled)]; text += plain + 1) {
        g_string_append_len(sql, text, (gssize)plain + 1);
        g_string_append_c(sql, text[plain]);
    }
    g_string_append(sql, text);
    g_string_append_c(sql, '\'');
}

int64_t cell_number(const struct cell *cell, int64_t if_null)
{
    if (cell->null)
        return if_null;
    return cell->text ? g_ascii_strtoll(cell->text, NULL, 10) : cell->number;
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

static enum seq_outcome execute(struct seq_store *store, cells_fn *each, void *context,
                                struct seq_error *error)
{
    dbi_result result = dbi_conn_query(store->connection, store->sql->str);
    if (!result) {
        const char *message = NULL;
        int code = dbi_conn_error(store->connection, &message);
        return store_fail(error, store->dialect->classify(code), "%s", message ? message : "error");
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

enum seq_outcome sql_run(struct seq_store *store, cells_fn *each, void *context,
                         struct seq_error *error)
{
    enum seq_outcome outcome =
        store->interrupted ? store_fail(error, SEQ_LOST, "interrupted")
                           : (store->dialect->execute ? store->dialect->execute
                                                      : execute)(store, each, context, error);
    g_string_truncate(store->sql, 0);
    return outcome;
}

enum seq_outcome sql_do(struct seq_store *store, const char *statement, struct seq_error *error)
{
    g_string_append(store->sql, statement);
    return sql_run(store, NULL, NULL, error);
}

static void take_number(void *context, const struct cell *cells)
{
    int64_t *number = context;
    *number = cell_number(cells, *number);
}

enum seq_outcome sql_number(struct seq_store *store, int64_t *number, struct seq_error *error)
{
    return sql_run(store, take_number, number, error);
}
