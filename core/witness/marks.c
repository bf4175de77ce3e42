#include "witness/marks.h"

#include "base/fields.h"
#include "base/scope.h"
#include "base/text.h"
#include "gapless/released.h"
#include "gapless/undecided.h"
#include "overlap/register.h"
#include "txn/row.h"
#include "txn/state.h"
#include "witness/roster.h"

enum {
    STRETCH = 1000
};

bool marks_keep_kind(const char *kind)
{
    static const char *const others[] = {META_DATABASE, META_WITNESS, META_DETAILS,  META_SHAPES,
                                         META_ALIAS,    META_TICKET,  META_RELEASED, NULL};
    return !g_strv_contains(others, kind);
}

static bool is_of_row(const struct mark *mark)
{
    return strcmp(mark->kind, MARK_ROW) == 0;
}

/* Other programs write to the same table, and a shared witness takes only UTF-8. */
static void add_column(GString *fields, const char *text)
{
    g_autofree char *mended =
        text && !g_utf8_validate(text, -1, NULL) ? g_utf8_make_valid(text, -1) : NULL;
    fields_add(fields, mended ? mended : text);
}

static void encode(GString *fields, const struct mark *mark)
{
    const struct seq_row *row = &mark->row;
    fields_add(fields, mark->value);
    if (!is_of_row(mark)) {
        fields_add_number(fields, mark->version);
        return;
    }
    const int64_t numbers[] = {mark->edits,      mark->is_leftover, row->deleted, row->sequence,
                               row->code_length, row->version,      row->sort};
    const char *const texts[] = {row->seq_name, row->remark, row->create_time, row->create_by,
                                 row->update_by};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        fields_add_number(fields, numbers[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        add_column(fields, texts[i]);
}

/* The mark's kind and name are set already. */
static bool decode(const char *text, struct arena *arena, struct mark *mark)
{
    struct field_reader reader = {.next = text, .arena = arena};
    struct seq_row *row = &mark->row;
    mark->value = fields_take(&reader);
    if (!is_of_row(mark)) {
        mark->version = fields_take_number(&reader);
        return !reader.is_malformed;
    }
    row->prefix = mark->name;
    mark->edits = fields_take_number(&reader);
    mark->is_leftover = fields_take_number(&reader);
    row->deleted = fields_take_number(&reader);
    int64_t *const numbers[] = {&row->sequence, &row->code_length, &row->version, &row->sort};
    const char **const texts[] = {&row->seq_name, &row->remark, &row->create_time, &row->create_by,
                                  &row->update_by};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = fields_take_number(&reader);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = fields_take(&reader);
    return !reader.is_malformed;
}

void batch_add(GString *batch, const struct mark *mark)
{
    g_autoptr(GString) encoded = g_string_sized_new(200);
    encode(encoded, mark);
    fields_add(batch, mark->kind);
    fields_add(batch, mark->name);
    fields_add(batch, encoded->str);
}

/* Only another program can have stored a prefix that fails this. */
static bool can_be_named(const char *prefix)
{
    return *prefix && g_utf8_validate(prefix, -1, NULL);
}

bool row_gets_mark(const struct row_state *row)
{
    return row->live && (row->outcome.changed || row->outcome.exposed) &&
           can_be_named(row->row.prefix);
}

static void add_row(GString *batch, struct txn *txn, const struct seq_row *row)
{
    bool is_leftover = txn->config->backend_count > 1 &&
                       config_rule(txn->config, row->prefix).backend != txn->backend;
    batch_add(batch, &(struct mark){.kind = MARK_ROW,
                                    .name = row->prefix,
                                    .value = txn_meta(txn, META_DETAILS, row->prefix)->meta.value,
                                    .row = *row,
                                    .is_leftover = is_leftover,
                                    .edits = details_of(txn, row->prefix)->edits.known});
}

void batch_add_changes(GString *batch, struct txn *txn)
{
    for (guint i = 0; i < txn->rows->len; i++) {
        const struct row_state *row = txn->rows->pdata[i];
        if (!row_gets_mark(row))
            continue;
        if (row->row.deleted ||
            (strcmp(row->row.prefix, row->stored.prefix) != 0 && can_be_named(row->stored.prefix)))
            add_row(batch, txn, &(struct seq_row){.prefix = row->stored.prefix, .deleted = true});
        if (!row->row.deleted)
            add_row(batch, txn, &row->row);
    }
    for (guint i = 0; i < txn->metas->len; i++) {
        const struct meta_state *state = txn->metas->pdata[i];
        const struct seq_meta *meta = &state->meta;
        if ((state->changed || state->exposed) && marks_keep_kind(meta->kind))
            batch_add(batch, &(struct mark){.kind = meta->kind,
                                            .name = meta->name,
                                            .value = meta->value,
                                            .version = meta->version});
    }
}

static const char *kept_kind(struct arena *arena, int64_t watch, const char *kind)
{
    return arena_concat(arena, text_of_integer(watch).text, ".", kind, NULL);
}

/* Takes the next mark of a batch, still encoded. False at the end. */
static bool take_encoded(struct field_reader *batch, struct seq_meta *encoded)
{
    encoded->kind = fields_take(batch);
    encoded->name = fields_take(batch);
    encoded->value = fields_take(batch);
    return encoded->kind && encoded->name && encoded->value;
}

enum seq_outcome batch_apply(struct txn *kept, int64_t watch, int64_t commit, const char *batch)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct seq_meta));
    struct field_reader reader = {.next = batch, .arena = &kept->arena};
    for (struct seq_meta mark; take_encoded(&reader, &mark); g_array_append_val(marks, mark)) {
        mark.kind = kept_kind(&kept->arena, watch, mark.kind);
        txn_ask_meta(kept, mark.kind, mark.name);
    }
    TRY(txn_search(kept));
    for (guint i = 0; i < marks->len; i++) {
        const struct seq_meta *mark = &g_array_index(marks, struct seq_meta, i);
        struct meta_state *state = txn_meta(kept, mark->kind, mark->name);
        if (g_strcmp0(state->meta.value, mark->value) == 0)
            continue;
        txn_put_meta(kept, state, mark->value);
        state->meta.version = commit;
    }
    return SEQ_DONE;
}

void batch_read(const char *batch, struct arena *arena, GArray *marks)
{
    struct field_reader reader = {.next = batch, .arena = arena};
    for (struct seq_meta encoded; take_encoded(&reader, &encoded);) {
        struct mark mark = {.kind = encoded.kind, .name = encoded.name};
        if (decode(encoded.value, arena, &mark))
            g_array_append_val(marks, mark);
    }
}

void mark_ask(struct txn *kept, int64_t watch, const char *prefix)
{
    txn_ask_meta(kept, kept_kind(&kept->arena, watch, MARK_ROW), prefix);
}

bool mark_find(struct txn *kept, int64_t watch, const char *prefix, struct mark *mark)
{
    const struct seq_meta *meta =
        &txn_meta(kept, kept_kind(&kept->arena, watch, MARK_ROW), prefix)->meta;
    *mark = (struct mark){.kind = MARK_ROW, .name = meta->name, .commit = meta->version};
    return meta->value && decode(meta->value, &kept->arena, mark);
}

/* Appends the marks among the witness's working copy whose kinds start with `start`. */
static void collect(struct txn *kept, const char *start, struct arena *arena, GArray *marks)
{
    for (guint i = 0; i < kept->metas->len; i++) {
        const struct meta_state *state = kept->metas->pdata[i];
        if (!state->meta.value || !g_str_has_prefix(state->meta.kind, start))
            continue;
        struct mark mark = {.kind = arena_strdup(arena, strchr(state->meta.kind, '.') + 1),
                            .name = arena_strdup(arena, state->meta.name),
                            .commit = state->meta.version};
        if (decode(state->meta.value, arena, &mark))
            g_array_append_val(marks, mark);
        else
            txn_fault(kept, "its mark of %s is damaged", mark.name);
    }
}

static enum seq_outcome read_stretch(struct txn *kept, void *context)
{
    struct mark_reader *reader = context;
    const char *start = kept_kind(&kept->arena, reader->watch, "");
    GPtrArray *states = NULL;
    if (reader->only) {
        mark_ask(kept, reader->watch, reader->only);
        TRY(txn_search(kept));
    } else {
        struct seq_meta_filter filter = {.kind = reader->kind ? reader->kind : start,
                                         .after = reader->after,
                                         .later_kinds = true,
                                         .limit = STRETCH};
        TRY(txn_list_metas(kept, &filter, &states));
    }

    arena_clear(&reader->arena);
    collect(kept, start, &reader->arena, g_array_set_size(reader->marks, 0));
    reader->has_ended = reader->marks->len < STRETCH;
    if (!reader->has_ended) {
        const struct mark *last = &g_array_index(reader->marks, struct mark, STRETCH - 1);
        reader->kind = kept_kind(&reader->arena, reader->watch, last->kind);
        reader->after = last->name;
    }
    return SEQ_DONE;
}

enum seq_outcome marks_read(struct witness *witness, struct mark_reader *reader,
                            struct seq_error *error)
{
    return witness_read(witness, read_stretch, reader, error);
}

void marks_ask_searched(struct txn *kept, int64_t watch, const struct txn *txn)
{
    const char *kind = kept_kind(&kept->arena, watch, MARK_ROW);
    for (guint i = 0; i < txn->prefixes->len; i++)
        txn_ask_meta(kept, kind, txn->prefixes->pdata[i]);
    for (guint i = 0; i < txn->ranges->len; i++)
        txn_ask_meta(kept, kind, g_array_index(txn->ranges, struct seq_range, i).low);
    for (guint i = 0; i < txn->rows->len; i++) {
        const char *prefix = ((const struct row_state *)txn->rows->pdata[i])->stored.prefix;
        if (can_be_named(prefix))
            txn_ask_meta(kept, kind, prefix);
    }
}

enum seq_outcome marks_read_searched(struct txn *kept, int64_t watch, const struct txn *txn,
                                     GArray *marks)
{
    const char *kind = kept_kind(&kept->arena, watch, MARK_ROW);
    for (guint i = 0; i < txn->ranges->len; i++) {
        const struct seq_range *range = &g_array_index(txn->ranges, struct seq_range, i);
        struct seq_meta_filter filter = {.kind = kind,
                                         .after = range->low,
                                         .below =
                                             arena_concat(&kept->arena, range->high, "\x01", NULL),
                                         .limit = INT32_MAX};
        TRY(txn_list_metas(kept, &filter, &(GPtrArray *){NULL}));
    }
    collect(kept, kind, &kept->arena, marks);
    return SEQ_DONE;
}

struct contest {
    int64_t other;
    GArray *marks;
};

static bool is_superseded(struct txn *kept, int64_t watch, const struct mark *mark)
{
    struct mark other;
    return mark_find(kept, watch, mark->name, &other) && other.commit > mark->commit &&
           (other.row.sequence >= mark->row.sequence ||
            (other.edits > mark->edits && !other.is_leftover));
}

static bool may_be_superseded(const struct mark *mark)
{
    return is_of_row(mark) && mark->commit > 0;
}

static enum seq_outcome remove_superseded(struct txn *kept, void *context)
{
    const struct contest *contest = context;
    GArray *marks = contest->marks;
    const struct mark *first = (const void *)marks->data;
    for (guint i = 0; i < marks->len; i++)
        if (may_be_superseded(&first[i]))
            mark_ask(kept, contest->other, first[i].name);
    TRY(txn_search(kept));
    for (guint i = marks->len; i-- > 0;)
        if (may_be_superseded(&first[i]) && is_superseded(kept, contest->other, &first[i]))
            g_array_remove_index_fast(marks, i);
    return SEQ_DONE;
}

enum seq_outcome marks_remove_superseded(struct witness *witness, int64_t other, GArray *marks,
                                         struct seq_error *error)
{
    return witness_read(witness, remove_superseded, &(struct contest){other, marks}, error);
}

bool mark_from_recent(struct database *database, const char *prefix, struct mark *mark)
{
    struct recent_row recent;
    if (!recent_rows_find(&database->recent, prefix, &recent) || recent.sequence == 0)
        return false;
    *mark = (struct mark){.kind = MARK_ROW,
                          .name = prefix,
                          .edits = recent.edits,
                          .is_remembered = database->config->witness != NULL,
                          .row = {.prefix = prefix,
                                  .seq_name = unscoped(prefix),
                                  .sequence = recent.sequence,
                                  .code_length = recent.width}};
    return true;
}

/*
 * An edit that a restore has lost cancels no witness's mark. It does cancel what a process
 * remembers, or a server that had slept through the recovery would begin another at any later time.
 */
bool mark_is_outdated(struct txn *txn, const struct mark *mark)
{
    const struct edit_counts *edits = &details_of(txn, mark->name)->edits;
    bool counts_lost = mark->is_remembered && edits->made == edits->as_read;
    return !mark->is_missed && (counts_lost ? edits->known : edits->as_read) > mark->edits;
}

/* True also where the row is yet to be read. */
static bool may_be_above(const struct txn *txn, const struct mark *mark)
{
    if (!is_of_row(mark) || mark->row.sequence <= 0)
        return false;
    const struct row_state *row = txn_find_row(txn, mark->name);
    return !row || !row->is_stored ||
           row->stored.sequence < MIN(mark->row.sequence, txn->traits.max_sequence);
}

bool mark_is_above(struct txn *txn, const struct mark *mark)
{
    return may_be_above(txn, mark) && !mark_is_outdated(txn, mark);
}

enum seq_outcome marks_count_above(struct txn *txn, const GArray *marks, int64_t *count)
{
    const struct mark *first = (const void *)marks->data;
    for (guint i = 0; i < marks->len; i++) {
        if (may_be_above(txn, &first[i])) {
            txn_ask_row(txn, first[i].name, NULL);
            details_ask(txn, first[i].name);
        }
    }
    TRY(txn_search(txn));
    for (guint i = 0; i < marks->len; i++)
        *count += mark_is_above(txn, &first[i]);
    return SEQ_DONE;
}
