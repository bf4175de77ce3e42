#include "cli/check_rows.h"

#include "base/scope.h"
#include "base/text.h"
#include "code/overlap.h"

#include <inttypes.h>

enum {
    PAGE = 1000
};

struct row {
    int64_t id;
    const char *prefix;
    const char *compared; /* the prefix as the table compares it */
    int64_t sequence;
    int64_t version;
    int64_t width;
    int64_t advised_width; /* equal to `width` until advice has changed it */
    struct rule rule;
    bool is_surplus;    /* another live row has its prefix, and is the one to keep */
    GSList *neighbours; /* those whose prefix is its own with more or fewer digits at the end */
};

struct check {
    const struct database *database;
    const struct seq_survey *survey;
    struct arena arena;
    GPtrArray *rows;
    int64_t last_id;
};

G_GNUC_PRINTF(2, 3) static void report(const struct check *check, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    check->survey->problem(check->survey->context, text);
}

/* The operands by which an operation on the command line finds the row. */
static const char *operands_for(struct check *check, const struct row *row)
{
    struct arena *arena = &check->arena;
    const char *operands = arena_printf(arena, "id=%" PRId64, row->id);
    const char *tenant = scope_tenant(arena, row->prefix);
    g_autofree char *quoted = tenant ? g_shell_quote(tenant) : NULL;
    if (quoted)
        operands = arena_concat(arena, operands, " tenant=", quoted, NULL);
    if (check->database->config->backend_count > 1)
        operands = arena_concat(arena, operands,
                                " backend=", database_backend(check->database)->name, NULL);
    return operands;
}

/* A row that the rules send to another backend is not drawn from here. */
static void keep_row(void *context, const struct seq_row *found, const char *spelling G_GNUC_UNUSED)
{
    struct check *check = context;
    check->last_id = found->id;
    if (!found->prefix || !g_utf8_validate(found->prefix, -1, NULL))
        return;
    struct rule rule = config_rule(check->database->config, found->prefix);
    if (rule.backend != check->database->backend)
        return;
    struct row *row = arena_new(&check->arena, struct row, 1);
    const char *prefix = arena_strdup(&check->arena, found->prefix);
    *row = (struct row){.id = found->id,
                        .prefix = prefix,
                        .compared =
                            check->survey->traits.exact ? prefix : text_fold(&check->arena, prefix),
                        .sequence = found->sequence,
                        .version = found->version,
                        .width = found->code_length,
                        .advised_width = found->code_length,
                        .rule = rule};
    g_ptr_array_add(check->rows, row);
}

static enum seq_outcome read_rows(struct check *check, struct connection *connection)
{
    struct seq_row_filter filter = {.window = {.ascending = true, .limit = PAGE}};
    do {
        filter.window.after = check->last_id;
        TRY(DRIVER_CALL(connection, rows_list, &filter, keep_row, check, NULL));
    } while (check->last_id != filter.window.after);
    return SEQ_DONE;
}

/* Of the rows that a spelling finds, the one with the highest counter, and of those the oldest. */
static void keep_best(void *best_by_spelling, const struct seq_row *found, const char *spelling)
{
    struct seq_row *best = spelling ? g_hash_table_lookup(best_by_spelling, spelling) : NULL;
    if (best && (best->id == 0 || found->sequence > best->sequence ||
                 (found->sequence == best->sequence && found->id < best->id)))
        *best = (struct seq_row){.id = found->id, .sequence = found->sequence};
}

/* Only the database knows which prefixes its collation takes for one. */
static enum seq_outcome check_twins(struct check *check, struct connection *connection)
{
    g_autoptr(GHashTable) best_by_spelling =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < check->rows->len; i++) {
        const struct row *row = check->rows->pdata[i];
        g_hash_table_insert(best_by_spelling, (char *)row->prefix, g_new0(struct seq_row, 1));
    }
    guint count = 0;
    g_autofree void *prefixes = g_hash_table_get_keys_as_array(best_by_spelling, &count);
    for (guint done = 0; done < count; done += PAGE) {
        const struct seq_row_search search = {.prefixes = (const char **)prefixes + done,
                                              .prefix_count = MIN(count - done, PAGE)};
        TRY(DRIVER_CALL(connection, rows_find, &search, keep_best, best_by_spelling));
    }

    for (guint i = 0; i < check->rows->len; i++) {
        struct row *row = check->rows->pdata[i];
        const struct seq_row *best = g_hash_table_lookup(best_by_spelling, row->prefix);
        row->is_surplus = best->id != 0 && best->id != row->id;
        if (row->is_surplus)
            report(check,
                   "%s has two live rows, id %" PRId64 " at %" PRId64 " and id %" PRId64
                   " at %" PRId64
                   ", so its draws fail; keep the first, and run: micro-seq delete %s force=true",
                   row->prefix, best->id, best->sequence, row->id, row->sequence,
                   operands_for(check, row));
    }
    return SEQ_DONE;
}

static void check_columns(struct check *check, const struct row *row)
{
    if (row->sequence < 0)
        report(check,
               "%s has a negative counter, so its draws fail; run: micro-seq update %s sequence=0 "
               "version=%" PRId64,
               row->prefix, operands_for(check, row), row->version);
    if (row->width > CODE_MAX_STORED_WIDTH)
        report(check,
               "%s has an impossible width, so its draws fail; run: micro-seq update %s "
               "codeLength=%d force=true",
               row->prefix, operands_for(check, row), CODE_MAX_WIDTH);
    int64_t ceiling = check->survey->traits.max_sequence;
    if (row->sequence >= ceiling - ceiling / 10)
        report(check, "%s is at %" PRId64 ", and its column ends at %" PRId64 "; %s", row->prefix,
               row->sequence, ceiling,
               ceiling == INT64_MAX ? "go on under a new prefix"
                                    : "once the Java module has stopped drawing, make the column "
                                      "sequence a BIGINT and restart the servers");
}

/* Two prefixes without {n} can print one code only if one is the other with digits added. */
static void link_neighbours(struct check *check)
{
    g_autoptr(GHashTable) by_prefix = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    for (guint i = 0; i < check->rows->len; i++) {
        struct row *row = check->rows->pdata[i];
        if (row->is_surplus || strchr(row->prefix, '{') || row->sequence < 0 ||
            row->sequence == INT64_MAX || row->width > CODE_MAX_STORED_WIDTH)
            continue;
        g_hash_table_insert(by_prefix, (char *)row->compared, row);
        g_ptr_array_add(plain, row);
    }
    for (guint i = 0; i < plain->len; i++) {
        struct row *row = plain->pdata[i];
        g_autofree char *start = g_strdup(row->compared);
        for (size_t length = strlen(start), stem = text_stem_length(start); length-- > stem;) {
            start[length] = '\0';
            struct row *shorter = g_hash_table_lookup(by_prefix, start);
            if (shorter) {
                row->neighbours = g_slist_prepend(row->neighbours, shorter);
                shorter->neighbours = g_slist_prepend(shorter->neighbours, row);
            }
        }
    }
}

/* The last number worth a warning: two digits beyond the row's width, or beyond its counter. */
static int64_t horizon(const struct check *check, const struct row *row)
{
    int64_t width = row->advised_width;
    int64_t digits = row->rule.refuse_overflow ? width : code_digits(row->sequence, width) + 2;
    return MIN(code_largest(digits), check->survey->traits.max_sequence);
}

/* The first number of `row` whose code `other` has passed, or is about to print; or 0. */
static int64_t meeting(const struct check *check, const struct row *row, const struct row *other)
{
    if (row->rule.allow_overlap || row->sequence >= horizon(check, row))
        return 0;
    struct arena arena = {0};
    const struct layout layout = layout_of(&arena, unscoped(other->compared));
    const struct code_run run = {code_form_of(&arena, unscoped(row->compared), row->advised_width),
                                 row->sequence + 1, horizon(check, row)};
    int64_t first =
        overlap_first(&run, &(struct printed){&layout, other->advised_width, other->sequence + 1});
    if (first == 0 && other->advised_width != other->width)
        first = overlap_first(&run, &(struct printed){&layout, other->width, other->sequence});
    arena_clear(&arena);
    return first;
}

/* Whether the row's codes at its advised width would lie in the way of `other`. */
static bool spoils(const struct check *check, const struct row *row, const struct row *other)
{
    struct row widened = *row;
    widened.width = row->advised_width;
    return meeting(check, other, &widened) != 0;
}

/* Advancing the row would not do: it would then count as having passed its neighbours' codes. */
static bool advise_width(const struct check *check, struct row *row)
{
    for (row->advised_width = MAX(row->width, 1) + 1; row->advised_width <= CODE_MAX_WIDTH;
         row->advised_width++) {
        const GSList *each = row->neighbours;
        while (each && meeting(check, row, each->data) == 0 && !spoils(check, row, each->data))
            each = each->next;
        if (!each)
            return true;
    }
    row->advised_width = row->width;
    return false;
}

static void check_overlap(struct check *check, struct row *row)
{
    const struct row *met = NULL;
    int64_t first = INT64_MAX;
    for (const GSList *each = row->neighbours; each; each = each->next) {
        int64_t number = meeting(check, row, each->data);
        met = number > 0 && number < first ? each->data : met;
        first = met == each->data ? number : first;
    }
    if (!met)
        return;
    struct arena *arena = &check->arena;
    const struct code_form form = code_form_of(arena, unscoped(row->prefix), row->width);
    const char *advice =
        advise_width(check, row)
            ? arena_printf(arena, "make its codes longer: micro-seq update %s codeLength=%" PRId64,
                           operands_for(check, row), row->advised_width)
            : "go on under a new prefix that does not end in a digit";
    report(check,
           "%s is at %" PRId64 ", and will be refused at %" PRId64
           ", because %s is also a code of %s; %s",
           row->prefix, row->sequence, first, code_format(arena, &form, first), met->prefix,
           advice);
}

static enum seq_outcome check_all(struct check *check, struct connection *connection)
{
    TRY(read_rows(check, connection));
    if (!check->survey->traits.exact)
        TRY(check_twins(check, connection));
    link_neighbours(check);
    for (guint i = 0; i < check->rows->len; i++) {
        check_columns(check, check->rows->pdata[i]);
        check_overlap(check, check->rows->pdata[i]);
    }
    return SEQ_DONE;
}

static void clear_row(void *row)
{
    g_slist_free(((struct row *)row)->neighbours);
}

enum seq_outcome check_rows(const struct database *database, struct connection *connection,
                            const struct seq_survey *survey)
{
    struct check check = {
        .database = database, .survey = survey, .rows = g_ptr_array_new_with_free_func(clear_row)};
    enum seq_outcome outcome = check_all(&check, connection);
    g_ptr_array_unref(check.rows);
    arena_clear(&check.arena);
    return outcome;
}
