#include "dbi/column.h"

#include "common/text.h"

/* They stand between joined texts, and for a null among them. */
#define SEPARATOR "\x01"
#define NULL_MARK "\x02"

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
    sql_add_value(store, column.is_text ? text_cell(text_at(column, index))
                                        : (struct cell){.number = number_at(column, index)});
}

static bool is_constant(struct column column)
{
    for (size_t i = 1; i < column.count; i++)
        if (column.is_text ? g_strcmp0(text_at(column, i), text_at(column, 0)) != 0
                           : number_at(column, i) != number_at(column, 0))
            return false;
    return true;
}

static bool is_consecutive(struct column column)
{
    for (size_t i = 1; !column.is_text && i < column.count; i++)
        if (number_at(column, i) == INT64_MIN ||
            number_at(column, i) - 1 != number_at(column, i - 1))
            return false;
    return !column.is_text;
}

static void append_element(GString *array, const char *text)
{
    if (!text) {
        g_string_append(array, "NULL");
        return;
    }
    g_string_append_c(array, '"');
    for (size_t plain; text[plain = strcspn(text, "\"\\")]; text += plain + 1) {
        g_string_append_len(array, text, (gssize)plain);
        g_string_append_c(array, '\\');
        g_string_append_c(array, text[plain]);
    }
    g_string_append(array, text);
    g_string_append_c(array, '"');
}

/* An array is a single value, so one prepared statement fits any number of items. */
static void add_array(struct seq_store *store, struct column column)
{
    g_autoptr(GString) array = g_string_new("{");
    for (size_t i = 0; i < column.count; i++) {
        if (i > 0)
            g_string_append_c(array, ',');
        if (column.is_text)
            append_element(array, text_at(column, i));
        else
            append_number(array, number_at(column, i));
    }
    g_string_append_c(array, '}');
    sql_add(store, column.is_text ? "$c::text[]" : "$c::bigint[]", array->str);
}

void add_one_of(struct seq_store *store, const char *name, struct column values)
{
    if (store->dialect->has_arrays && values.count > 1) {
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
    if (is_constant(values)) {
        add_item(store, values, 0);
    } else if (store->dialect->has_arrays) {
        sql_add(store, "(");
        add_array(store, values);
        sql_add(store, ")[width_bucket(id, "); /* a binary search */
        add_array(store, ids);
        sql_add(store, ")]");
    } else {
        sql_add(store, "CASE id");
        for (size_t i = 0; i < ids.count; i++) {
            sql_add(store, " WHEN $n THEN ", number_at(ids, i));
            add_item(store, values, i);
        }
        sql_add(store, " END");
    }
}

void add_unnest(struct seq_store *store, struct column column)
{
    sql_add(store, "unnest(");
    add_array(store, column);
    sql_add(store, ")");
}

static bool can_be_joined(struct column column)
{
    for (size_t i = 0; column.is_text && i < column.count; i++)
        if (text_at(column, i) && strpbrk(text_at(column, i), SEPARATOR NULL_MARK))
            return false;
    return column.is_text;
}

/* PostgreSQL splits a text several times faster than it reads the literal of an array. */
static void add_unnest_joined(struct seq_store *store, struct column column)
{
    g_autoptr(GString) joined = g_string_sized_new(40 * column.count);
    for (size_t i = 0; i < column.count; i++) {
        if (i > 0)
            g_string_append_c(joined, *SEPARATOR);
        append_text(joined, text_at(column, i) ? text_at(column, i) : NULL_MARK);
    }
    sql_add(store, "unnest(string_to_array($c, '" SEPARATOR "', '" NULL_MARK "'))", joined->str);
}

/*
 * A SELECT that gives these columns. Half of a group's columns have one value, which is sent once,
 * and its numbers are mostly consecutive. In a select list, unnest() makes no temporary table, as
 * it does in FROM.
 */
static void add_select_of(struct seq_store *store, const struct column *columns, size_t count)
{
    bool has_all_rows = columns->count == 1;
    for (size_t i = 0; i < count; i++) {
        sql_add(store, i == 0 ? "SELECT " : ", ");
        if (is_constant(columns[i]) && (has_all_rows || i + 1 < count)) {
            sql_add(store, "CAST(");
            add_item(store, columns[i], 0);
            sql_add(store, columns[i].is_text ? " AS text)" : " AS bigint)");
            continue;
        }
        has_all_rows = true;
        if (is_consecutive(columns[i]))
            sql_add(store, "generate_series(CAST($n AS bigint), CAST($n AS bigint))",
                    number_at(columns[i], 0), number_at(columns[i], columns[i].count - 1));
        else if (can_be_joined(columns[i]))
            add_unnest_joined(store, columns[i]);
        else
            add_unnest(store, columns[i]);
    }
}

void add_new_rows(struct seq_store *store, const struct column *columns, size_t count)
{
    if (store->dialect->has_arrays) {
        add_select_of(store, columns, count);
        store->recurs = true;
        return;
    }
    for (size_t row = 0; row < columns->count; row++) {
        sql_add(store, row == 0 ? "VALUES (" : ", (");
        for (size_t i = 0; i < count; i++) {
            if (i > 0)
                g_string_append_c(store->sql, ',');
            add_item(store, columns[i], row);
        }
        g_string_append_c(store->sql, ')');
    }
}

/*
 * Where its statistics say that a first value has few rows, PostgreSQL reads them all rather than
 * seek each pair of a list. OFFSET keeps it from turning these look-ups into such a join.
 */
static void add_look_ups(struct seq_store *store, const struct pairs *pairs)
{
    sql_add(store, " FROM (");
    add_select_of(store, pairs->values, 2);
    sql_add(store,
            ") wanted (a, b), LATERAL (SELECT * FROM $s WHERE $s = a AND $s = b OFFSET 0) found",
            pairs->table, pairs->key[0], pairs->key[1]);
}

void add_from_pairs(struct seq_store *store, const struct pairs *pairs)
{
    if (store->dialect->has_arrays) {
        add_look_ups(store, pairs);
        return;
    }
    sql_add(store, " FROM $s", pairs->table);
    sql_add(store, store->dialect->use_primary_key, pairs->table);
    sql_add(store, " WHERE");
    for (size_t i = 0; i < pairs->values->count; i++) {
        const char *first = text_at(pairs->values[0], i);
        if (i > 0 && strcmp(first, text_at(pairs->values[0], i - 1)) == 0)
            sql_add(store, ", ");
        else
            sql_add(store, "$s ($s = $t AND $s IN (", i > 0 ? ")) OR" : "", pairs->key[0], first,
                    pairs->key[1]);
        add_item(store, pairs->values[1], i);
    }
    sql_add(store, "))");
}
