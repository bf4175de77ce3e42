/* The statements on mdm_sequence. */
#include "dbi/column.h"
#include "dbi/statement.h"

/*
 * In quotes: the original's column is text, where any word would equal the number 0. IS TRUE keeps
 * a planner from scanning the whole index for it, as it would while the table is small.
 */
#define LIVE "(deleted = '0') IS TRUE"

enum {
    SPELLINGS_CELL = 13
};

struct finder {
    seq_row_fn *found;
    void *context;
    const char *const *spellings; /* of the statement, if it reports which of them match */
};

static void add_columns(struct seq_store *store)
{
    sql_add(store, "SELECT id, prefix, seq_name, sequence, code_length, sort, remark, version, ");
    sql_add(store, store->dialect->time_as_text, "create_time");
    sql_add(store, ", create_by, ");
    sql_add(store, store->dialect->time_as_text, "update_time");
    sql_add(store, ", update_by, CASE WHEN " LIVE " THEN 0 ELSE 1 END");
}

static void pass_row(void *context, const struct cell *cells)
{
    const struct finder *finder = context;
    const struct seq_row row = {
        .id = cell_number(&cells[0], 0),
        .prefix = cells[1].text,
        .seq_name = cells[2].text,
        .sequence = cell_number(&cells[3], 0),
        .code_length = cell_number(&cells[4], 4),
        .sort = cell_number(&cells[5], 0),
        .remark = cells[6].text,
        .version = cell_number(&cells[7], 0),
        .create_time = cells[8].text,
        .create_by = cells[9].text,
        .update_time = cells[10].text,
        .update_by = cells[11].text,
        .deleted = cell_number(&cells[12], 0) != 0,
    };
    const char *matches = finder->spellings ? cells[SPELLINGS_CELL].text : NULL;
    if (!matches || !strchr(matches, '1'))
        finder->found(finder->context, &row, NULL);
    for (size_t i = 0; matches && matches[i]; i++)
        if (matches[i] == '1')
            finder->found(finder->context, &row, finder->spellings[i]);
}

static enum seq_outcome find_by_prefix(struct seq_store *store, const struct seq_row_search *part,
                                       struct finder finder, struct seq_error *error)
{
    add_columns(store);
    /* Only the original's table has a collation, and only MySQL has that table. */
    if (store->adopted && part->prefix_count > 0) {
        finder.spellings = part->prefixes;
        sql_add(store, ", CONCAT(''");
        for (size_t i = 0; i < part->prefix_count; i++)
            sql_add(store, ", prefix = $t", part->prefixes[i]);
        sql_add(store, ")");
    }
    sql_add(store, " FROM mdm_sequence$s WHERE " LIVE " AND (", store->index_hint);
    if (part->prefix_count > 0)
        add_one_of(store, "prefix", ITEMS(part->prefixes, part->prefix_count));
    for (size_t i = 0; i < part->range_count; i++)
        sql_add(store, "$sprefix BETWEEN $t AND $t", i + part->prefix_count > 0 ? " OR " : "",
                part->ranges[i].low, part->ranges[i].high);
    sql_add(store, ")");
    store->recurs = part->range_count <= 1;
    return run_find(store, pass_row, &finder, error);
}

enum seq_outcome store_rows_find(struct seq_store *store, const struct seq_row_search *search,
                                 seq_row_fn *found, void *context, struct seq_error *error)
{
    struct finder finder = {found, context, NULL};
    for (size_t done = 0, part; done < search->id_count; done += part) {
        part = MIN(search->id_count - done, store->dialect->chunk);
        add_columns(store);
        sql_add(store, " FROM mdm_sequence WHERE ");
        add_one_of(store, "id", ITEMS(search->ids + done, part));
        TRY(run_find(store, pass_row, &finder, error));
    }

    /* A range costs a planner much more than a prefix does. */
    size_t most_prefixes = store->dialect->chunk;
    size_t most_ranges = MIN(most_prefixes, 50);
    for (size_t prefixes = 0, ranges = 0;
         prefixes < search->prefix_count || ranges < search->range_count;) {
        struct seq_row_search part = {
            .prefix_count = MIN(search->prefix_count - prefixes, most_prefixes),
            .range_count = MIN(search->range_count - ranges, most_ranges)};
        part.prefixes = part.prefix_count > 0 ? search->prefixes + prefixes : NULL;
        part.ranges = part.range_count > 0 ? search->ranges + ranges : NULL;
        TRY(find_by_prefix(store, &part, finder, error));
        prefixes += part.prefix_count;
        ranges += part.range_count;
    }
    return SEQ_DONE;
}

static void append_literally(GString *pattern, char c)
{
    if (c == '%' || c == '_' || c == '!')
        g_string_append_c(pattern, '!');
    g_string_append_c(pattern, c);
}

/* The databases' own LOWER() would fold other scripts too, and each differently. */
static void add_contains(struct seq_store *store, const char *column, const char *text)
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
    sql_add(store, store->dialect->exact_text, column);
    for (const char *c = letters->str; *c; c++)
        g_string_append_printf(store->sql, ", '%c', '%c')", g_ascii_toupper(*c), *c);
    sql_add(store, " LIKE $t ESCAPE '!'", pattern->str);
}

static void add_glob(struct seq_store *store, const char *glob)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (; *glob; glob++) {
        if (*glob == '*' || *glob == '?')
            g_string_append_c(pattern, *glob == '*' ? '%' : '_');
        else
            append_literally(pattern, *glob);
    }
    sql_add(store, " AND ");
    sql_add(store, store->dialect->exact_text, "prefix");
    sql_add(store, " LIKE $t ESCAPE '!'", pattern->str);
}

static void add_filter(struct seq_store *store, const struct seq_row_filter *filter)
{
    sql_add(store, " FROM mdm_sequence WHERE " LIVE);
    if (filter->window.after != 0)
        sql_add(store, " AND id > $n", filter->window.after);
    add_contains(store, "prefix", filter->prefix_has);
    add_contains(store, "seq_name", filter->seq_name_has);
    if (filter->prefix_glob)
        add_glob(store, filter->prefix_glob);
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
    add_columns(store);
    add_filter(store, filter);
    add_window(store, &filter->window, "id");
    return sql_run(store, pass_row, &(struct finder){found, context, NULL}, error);
}

/*
 * A writer that is not SERIALIZABLE can take a prefix that we read as free; the next attempt sees
 * its row. Any other unique index is the operator's, and would only refuse us again.
 */
static enum seq_outcome run_write(struct seq_store *store, struct seq_error *error)
{
    enum seq_outcome outcome = sql_run(store, NULL, NULL, error);
    bool taken = outcome == SEQ_FAILED && strstr(error->message, PREFIX_CONSTRAINT);
    return taken ? SEQ_CONFLICT : outcome;
}

enum seq_outcome store_rows_insert(struct seq_store *store, const struct seq_row *rows,
                                   size_t count, struct seq_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const struct seq_row *row = &rows[i];
        sql_add(store, !starts_chunk(store, i)
                           ? ", "
                           : "INSERT INTO mdm_sequence (prefix, seq_name, sequence, "
                             "code_length, sort, remark, version, create_by, update_by, "
                             "update_time, deleted, create_time) VALUES ");
        sql_add(store, "($t, $t, $n, $n, $n, $t, $n, $t, $t, $t, '0', ", row->prefix, row->seq_name,
                row->sequence, row->code_length, row->sort, row->remark, row->version,
                row->create_by, row->update_by, row->update_time);
        sql_add(store, row->create_time ? "$t)" : "$s)",
                row->create_time ? row->create_time : store->now);
        if (ends_chunk(store, i, count))
            TRY(run_write(store, error));
    }
    return SEQ_DONE;
}

static void add_edit(struct seq_store *store, const struct seq_row *row)
{
    sql_add(store, ", prefix = $t, seq_name = $t, code_length = $n, sort = $n, remark = $t",
            row->prefix, row->seq_name, row->code_length, row->sort, row->remark);
    /* Ours must differ among a prefix's deleted rows. The original's may be too small for an id. */
    if (row->deleted)
        sql_add(store, ", deleted = $s", store->adopted ? "'1'" : "id");
}

/* What an update writes even to a row that it does not edit. */
struct change {
    int64_t id;
    int64_t sequence;
    int64_t version;
    int64_t read_version;
    const char *update_by;
};

static void add_update(struct seq_store *store, const struct seq_row_update *updates, size_t count)
{
    g_autofree struct change *changes = g_new(struct change, count);
    for (size_t i = 0; i < count; i++) {
        const struct seq_row *row = updates[i].row;
        changes[i] = (struct change){row->id, row->sequence, row->version, updates[i].read_version,
                                     row->update_by};
    }
    struct column ids = MEMBERS(changes, id, count);
    sql_add(store, "UPDATE mdm_sequence SET update_time = $s, sequence = ", store->now);
    add_choice(store, ids, MEMBERS(changes, sequence, count));
    sql_add(store, ", version = ");
    add_choice(store, ids, MEMBERS(changes, version, count));
    sql_add(store, ", update_by = ");
    add_choice(store, ids, MEMBERS(changes, update_by, count));
    if (updates->edited)
        add_edit(store, updates->row);
    sql_add(store, " WHERE ");
    add_one_of(store, "id", ids);
    sql_add(store, " AND " LIVE " AND COALESCE(version, 0) = ");
    add_choice(store, ids, MEMBERS(changes, read_version, count));
    store->recurs = !updates->edited;
}

enum seq_outcome store_rows_update(struct seq_store *store, const struct seq_row_update *updates,
                                   size_t count, size_t *written, struct seq_error *error)
{
    *written = 0;
    for (size_t done = 0, part; done < count; done += part) {
        for (part = 1; part < store->dialect->chunk && done + part < count; part++)
            if (updates[done].edited || updates[done + part].edited)
                break;
        add_update(store, updates + done, part);
        TRY(run_write(store, error));
        *written += (size_t)store->affected;
    }
    return SEQ_DONE;
}
