#include "dbi/sql.h"

#include "common/text.h"

#include <stdarg.h>

enum {
    HELD_BYTES_MAX = 256 * 1024 /* far below the 4 MB that MySQL 5.7 takes in one query */
};

void sql_add_value(struct seq_store *store, struct cell value)
{
    g_array_append_val(store->values, value);
    g_string_append_c(store->sql, '?');
}

static void add_copy(struct seq_store *store, const char *text)
{
    char *copy = g_strdup(text);
    g_ptr_array_add(store->copies, copy);
    sql_add_value(store, text_cell(copy));
}

void sql_add(struct seq_store *store, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    for (const char *mark; (mark = strchr(format, '$')); format = mark + 2) {
        append_bytes(store->sql, format, (size_t)(mark - format));
        if (mark[1] == 'n')
            sql_add_value(store, (struct cell){.number = va_arg(args, int64_t)});
        else if (mark[1] == 't')
            sql_add_value(store, text_cell(va_arg(args, const char *)));
        else if (mark[1] == 'c')
            add_copy(store, va_arg(args, const char *));
        else
            append_text(store->sql, va_arg(args, const char *));
    }
    append_text(store->sql, format);
    va_end(args);
}

int64_t cell_number(const struct cell *cell, int64_t if_null)
{
    if (cell->null)
        return if_null;
    return cell->text ? g_ascii_strtoll(cell->text, NULL, 10) : cell->number;
}

enum seq_outcome sql_fail(struct seq_error *error, enum seq_outcome outcome, const char *format,
                          ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *valid = g_utf8_make_valid(g_strstrip(g_strdelimit(message, "\n\t", ' ')), -1);
    /* Half is left for the core's own words. A character that is cut in two goes altogether. */
    g_strlcpy(error->message, valid, sizeof error->message / 2);
    const char *end = NULL;
    g_utf8_validate(error->message, -1, &end);
    error->message[end - error->message] = '\0';
    return outcome;
}

static void clear_statement(struct seq_store *store)
{
    g_string_truncate(store->sql, 0);
    g_array_set_size(store->values, 0);
    g_ptr_array_set_size(store->copies, 0);
    store->recurs = store->is_brief = false;
}

void sql_drop_held(struct seq_store *store)
{
    g_string_truncate(store->query, 0);
    g_array_set_size(store->readers, 0);
}

enum seq_outcome sql_run(struct seq_store *store, cells_fn *each, void *context,
                         struct seq_error *error)
{
    enum seq_outcome outcome = store->interrupted
                                   ? sql_fail(error, SEQ_LOST, "interrupted")
                                   : store->dialect->execute(store, each, context, error);
    clear_statement(store);
    sql_drop_held(store);
    return outcome;
}

bool sql_holds_selects(const struct seq_store *store)
{
    for (guint i = 0; i < store->readers->len; i++)
        if (g_array_index(store->readers, struct reader, i).each)
            return true;
    return false;
}

static bool may_hold(const struct seq_store *store)
{
    return store->dialect->hold && store->query->len < HELD_BYTES_MAX;
}

/* A write does not wait behind a SELECT, whose rows may forbid the COMMIT that would follow. */
static bool may_hold_write(const struct seq_store *store)
{
    return may_hold(store) && store->writing && !sql_holds_selects(store);
}

static enum seq_outcome end_held(struct seq_store *store)
{
    g_string_append(store->query, "; ");
    clear_statement(store);
    return SEQ_DONE;
}

enum seq_outcome sql_hold(struct seq_store *store, struct seq_error *error)
{
    if (!may_hold_write(store))
        return sql_run(store, NULL, NULL, error);
    store->dialect->hold(store);
    return end_held(store);
}

enum seq_outcome sql_fail_guard(struct seq_error *error)
{
    return sql_fail(error, SEQ_CONFLICT, "another transaction changed a record first");
}

enum seq_outcome sql_hold_guarded(struct seq_store *store, int64_t rows, struct seq_error *error)
{
    if (!may_hold_write(store)) {
        TRY(sql_run(store, NULL, NULL, error));
        return store->affected == rows ? SEQ_DONE : sql_fail_guard(error);
    }
    store->dialect->hold_guarded(store, rows);
    return end_held(store);
}

enum seq_outcome sql_hold_select(struct seq_store *store, cells_fn *each, void *context,
                                 struct seq_error *error)
{
    if (!may_hold(store))
        return sql_run(store, each, context, error);
    store->dialect->hold(store);
    g_array_append_vals(store->readers, &(struct reader){each, context}, 1);
    return end_held(store);
}

enum seq_outcome sql_finish_selects(struct seq_store *store, struct seq_error *error)
{
    return sql_holds_selects(store) ? sql_run(store, NULL, NULL, error) : SEQ_DONE;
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
