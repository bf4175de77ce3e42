#include "dbi/column.h"

static const char *text_at(struct column column, size_t index)
{
    return *(const char *const *)((const char *)column.first + index * column.stride);
}

static int64_t number_at(struct column column, size_t index)
{
    return *(const int64_t *)((const char *)column.first + index * column.stride);
}

static void add_item(struct seq_store *store, struct column column, size_t index)
{
    if (column.is_text)
        sql_add(store, "$t", text_at(column, index));
    else
        sql_add(store, "$n", number_at(column, index));
}

static void append_element(GString *array, const char *text)
{
    if (!text) {
        g_string_append(array, "NULL");
        return;
    }
    g_string_append_c(array, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            g_string_append_c(array, '\\');
        g_string_append_c(array, *text);
    }
    g_string_append_c(array, '"');
}

/* As PostgreSQL writes one. It is a single value, so any count fits one prepared statement. */
static void add_array(struct seq_store *store, struct column column)
{
    g_autoptr(GString) array = g_string_new("{");
    for (size_t i = 0; i < column.count; i++) {
        if (i > 0)
            g_string_append_c(array, ',');
        if (column.is_text)
            append_element(array, text_at(column, i));
        else
            query_number(array, number_at(column, i));
    }
    g_string_append_c(array, '}');
    sql_add(store, column.is_text ? "$t::text[]" : "$t::bigint[]", array->str);
}

void add_one_of(struct seq_store *store, const char *name, struct column values)
{
    if (store->dialect->has_arrays) {
        sql_add(store, "$s = ANY (", name);
        add_array(store, values);
    } else {
        for (size_t i = 0; i < values.count; i++) {
            sql_add(store, i == 0 ? "$s IN (" : ", ", name);
            add_item(store, values, i);
        }
    }
    sql_add(store, ")");
}

void add_choice(struct seq_store *store, struct column ids, struct column values)
{
    if (ids.count == 1) {
        add_item(store, values, 0);
    } else if (store->dialect->has_arrays) {
        sql_add(store, "(");
        add_array(store, values);
        sql_add(store, ")[array_position(");
        add_array(store, ids);
        sql_add(store, ", id)]");
    } else {
        sql_add(store, "CASE id");
        for (size_t i = 0; i < ids.count; i++) {
            sql_add(store, " WHEN $n THEN ", number_at(ids, i));
            add_item(store, values, i);
        }
        sql_add(store, " END");
    }
}

void add_unnest(struct seq_store *store, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sql_add(store, i == 0 ? "unnest(" : ", ");
        add_array(store, columns[i]);
    }
    sql_add(store, ")");
}
