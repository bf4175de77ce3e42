/* Listing the rows of mdm_sequence that pass a filter. */
#include "dbi/rows.h"
#include "dbi/statement.h"

struct finder {
    seq_row_fn *found;
    void *context;
};

static void pass_row(void *context, const struct cell *cells)
{
    const struct finder *finder = context;
    const struct seq_row row = row_from(cells);
    finder->found(finder->context, &row, NULL);
}

static void append_literally(GString *pattern, char c)
{
    if (c == '%' || c == '_' || c == '!')
        g_string_append_c(pattern, '!');
    g_string_append_c(pattern, c);
}

/* The column as text that compares exactly. A scope, which can stand only at its start, is cut. */
static void add_text_of(struct seq_store *store, const char *column, const char *scope)
{
    sql_add(store, scope ? "REPLACE(" : "");
    sql_add(store, store->dialect->exact_text, column);
    if (scope)
        sql_add(store, ", $t, '')", scope);
}

/* The databases' own LOWER() would fold other scripts too, and each differently. */
static void add_contains(struct seq_store *store, const char *column, const char *scope,
                         const char *text)
{
    if (!text)
        return;
    g_autoptr(GString) pattern = g_string_new("%");
    g_autoptr(GString) letters = g_string_new(NULL);
    for (; *text; text++) {
        char c = g_ascii_tolower(*text);
        append_literally(pattern, c);
        if (g_ascii_isalpha(c) && !strchr(letters->str, c))
            g_string_append_c(letters, c);
    }
    g_string_append_c(pattern, '%');

    sql_add(store, " AND ");
    for (size_t i = 0; i < letters->len; i++)
        sql_add(store, "REPLACE(");
    add_text_of(store, column, scope);
    for (const char *c = letters->str; *c; c++)
        g_string_append_printf(store->sql, ", '%c', '%c')", g_ascii_toupper(*c), *c);
    sql_add(store, " LIKE $c ESCAPE '!'", pattern->str);
}

static void add_glob(struct seq_store *store, const char *scope, const char *glob)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (; *glob; glob++) {
        if (*glob == '*' || *glob == '?')
            g_string_append_c(pattern, *glob == '*' ? '%' : '_');
        else
            append_literally(pattern, *glob);
    }
    sql_add(store, " AND ");
    add_text_of(store, "prefix", scope);
    sql_add(store, " LIKE $c ESCAPE '!'", pattern->str);
}

static bool is_tenant(const char *scope)
{
    return scope && *scope;
}

static bool goes_by_prefix(const struct seq_row_filter *filter)
{
    return is_tenant(filter->scope) || (filter->scope && filter->by_prefix);
}

/* With "+ 0", the order of the ids does not tempt the planner away from the index of prefixes. */
static const char *id_for(const struct seq_row_filter *filter)
{
    return goes_by_prefix(filter) ? "id + 0" : "id";
}

/* The original's table holds no tenants, and its collation may ignore a scope's separator. */
static void add_scope(struct seq_store *store, const char *scope)
{
    if (store->adopted) {
        sql_add(store, *scope ? " AND 1 = 0" : "");
    } else if (*scope) {
        g_autofree char *end = g_strdup(scope);
        end[strlen(end) - 1]++;
        sql_add(store, " AND prefix >= $t AND prefix < $c", scope, end);
    } else {
        sql_add(store, " AND prefix NOT LIKE $t", "\x1f%");
    }
}

/*
 * Every prefix without a tenant starts with a printable character, and so sorts after all that have
 * one.
 */
static void add_glob_start(struct seq_store *store, const char *glob)
{
    g_autofree char *start = g_strndup(glob, strcspn(glob, "*?"));
    g_autofree char *end = g_strconcat(start, "\U0010FFFF", NULL);
    sql_add(store, " AND prefix >= $c AND prefix <= $c", *start ? start : " ", end);
}

static void add_filter(struct seq_store *store, const struct seq_row_filter *filter)
{
    const char *scope = filter->scope;
    const char *cut = is_tenant(scope) ? scope : NULL;
    sql_add(store, " FROM mdm_sequence$s WHERE " LIVE,
            goes_by_prefix(filter) ? store->index_hint : "");
    if (scope)
        add_scope(store, scope);
    if (goes_by_prefix(filter) && !is_tenant(scope) && !store->adopted)
        add_glob_start(store, filter->prefix_glob ? filter->prefix_glob : "");
    if (filter->window.after != 0)
        sql_add(store, " AND $s > $n", id_for(filter), filter->window.after);
    add_contains(store, "prefix", cut, filter->prefix_has);
    add_contains(store, "seq_name", NULL, filter->seq_name_has);
    if (filter->prefix_glob)
        add_glob(store, cut, filter->prefix_glob);
    if (filter->sequence)
        sql_add(store, " AND COALESCE(sequence, 0) = $n", *filter->sequence);
    if (filter->code_length)
        sql_add(store, " AND COALESCE(code_length, 4) = $n", *filter->code_length);
}

enum seq_outcome store_rows_list(struct seq_store *store, const struct seq_row_filter *filter,
                                 seq_row_fn *found, void *context, int64_t *total,
                                 struct seq_error *error)
{
    if (total) {
        sql_add(store, "SELECT COUNT(*)");
        add_filter(store, filter);
        TRY(sql_number(store, total, error));
    }
    allow_sort(store, goes_by_prefix(filter));
    add_row_columns(store);
    add_filter(store, filter);
    add_window(store, &filter->window, id_for(filter));
    return sql_run(store, pass_row, &(struct finder){found, context}, error);
}
