#include "series/uses.h"

#include "base/scope.h"
#include "series/lineage.h"
#include "txn/state.h"

const char *values_tag(struct arena *arena, const char *named_values)
{
    const size_t room = 40;
    if (strlen(named_values) <= room)
        return named_values;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, named_values, -1);
    return arena_strndup(arena, digest, room);
}

const char *use_name(struct arena *arena, const char *series, const char *named_values,
                     const char *prefix)
{
    return arena_concat(arena, scope_of(arena, prefix), series, "\n",
                        values_tag(arena, named_values), "\n", unscoped(prefix), NULL);
}

const char *use_prefix(struct arena *arena, const char *name)
{
    const char *last = strrchr(name, '\n');
    return scope_add(arena, scope_of(arena, name), last ? last + 1 : "");
}

const char *use_lineage(struct arena *arena, const char *name)
{
    const char *last = strrchr(name, '\n');
    return arena_strndup(arena, name, last ? (size_t)(last - name) : 0);
}

static const void *parse_use(struct arena *arena, const char *text)
{
    json_auto_t *json = json_object_from(text);
    struct use use = {.values = json_text_at(arena, json, "values"),
                      .days = json_text_at(arena, json, "days"),
                      .signature = json_text_at(arena, json, "signature"),
                      .epoch = json_text_at(arena, json, "epoch"),
                      .legacy_key_scope = json_text_at(arena, json, "legacyKeyScope")};
    return arena_copy(arena, &use);
}

static struct use *use_of(struct txn *txn, struct meta_state *meta)
{
    if (meta->parsed)
        return meta->parsed;
    struct use use = *(const struct use *)txn_parse(txn, meta, parse_use);
    use.meta = meta;
    use.prefix = use_prefix(&txn->arena, meta->meta.name);
    if (meta_value(meta) && (!use.values || !use.days))
        txn_fault_damaged(txn, meta);
    use.values = use.values ? use.values : "";
    use.days = use.days ? use.days : "";
    return meta->parsed = arena_copy(&txn->arena, &use);
}

static void save_use(struct txn *txn, const struct use *use)
{
    json_t *json =
        json_pack("{ss ss ss* ss* ss*}", "values", use->values, "days", use->days, "signature",
                  use->signature, "epoch", use->epoch, "legacyKeyScope", use->legacy_key_scope);
    txn_put_meta(txn, use->meta, json_take_text(&txn->arena, json));
}

struct use *use_of_member(struct txn *txn, const struct member *member)
{
    return use_of(txn, txn_meta(txn, META_USE, member->use));
}

enum seq_outcome uses_list(struct txn *txn, const char *series_or_lineage, GPtrArray **uses)
{
    struct seq_meta_filter filter = {
        .kind = META_USE,
        .after = arena_concat(&txn->arena, series_or_lineage, "\n", NULL),
        .below = arena_concat(&txn->arena, series_or_lineage, "\v", NULL),
        .limit = INT32_MAX};
    TRY(txn_list_metas(txn, &filter, uses));
    for (guint i = 0; i < (*uses)->len; i++)
        (*uses)->pdata[i] = use_of(txn, (*uses)->pdata[i]);
    return SEQ_DONE;
}

void uses_ask(struct txn *txn, const struct job *job)
{
    txn_ask_meta(txn, META_LINEAGE, job->member->lineage);
    txn_ask_meta(txn, META_USE, job->member->use);
}

static void add_days(struct txn *txn, const struct member *member, struct row_state *row,
                     const GDate *first, const GDate *last)
{
    struct lineage *lineage = lineage_of(txn, member);
    struct use *use = use_of_member(txn, member);
    if (texts_add(&txn->arena, &row_details(txn, row)->series, member->series)) {
        details_save(txn, row->row.prefix);
        use->days = ""; /* any others were of a row that has been deleted */
    }
    if (lineage->uses && !g_ptr_array_find(lineage->uses, use, NULL))
        g_ptr_array_add(lineage->uses, use);
    use->values = arena_strdup(&txn->arena, member->values);
    use->signature = arena_strdup(&txn->arena, member->signature);
    use->days = days_add(&txn->arena, use->days, first, last);
    save_use(txn, use);
}

void uses_claim(struct txn *txn, const struct job *job, struct row_state *row, const GDate *first,
                const GDate *last)
{
    const struct member *member = job->member;
    struct lineage *lineage = lineage_of(txn, member);
    use_of_member(txn, member)->legacy_key_scope =
        arena_strdup(&txn->arena, member->legacy_key_scope);
    add_days(txn, member, row, first, last);
    row->outcome.exposed = true;
    /* The next draw finds what the lineage has from its uses. */
    if (lineage->signature) {
        *lineage = (struct lineage){.meta = lineage->meta};
        txn_put_meta(txn, lineage->meta, "");
    }
}

void uses_record(struct txn *txn, const struct job *job, struct row_state *row)
{
    const struct member *member = job->member;
    if (!member)
        return;
    struct lineage *lineage = lineage_of(txn, member);
    struct use *use = use_of_member(txn, member);
    struct details *details = row_details(txn, row);
    const GDate *day = &member->period.day;
    bool is_new = !texts_have(&details->series, member->series);
    if (is_new && row->is_stored && row->stored.sequence > 0 && state_of(txn)->arrival)
        use->legacy_key_scope = arena_strdup(&txn->arena, member->legacy_key_scope);

    if (lineage_has_changed(lineage, member) ||
        (use->legacy_key_scope && !lineage->legacy_key_scope)) {
        if (lineage->signature && lineage_has_changed(lineage, member)) {
            lineage->is_mixed = true;
            state_drop_caches(txn); /* a block of an earlier row may now be below the count */
        }
        lineage->signature = arena_strdup(&txn->arena, member->signature);
        lineage->epoch = txn_random_name(txn);
        lineage->legacy_key_scope =
            lineage->legacy_key_scope ? lineage->legacy_key_scope : use->legacy_key_scope;
        lineage_save(txn, lineage);
    }
    if (is_new || g_strcmp0(use->epoch, lineage->epoch) != 0 || !days_have(use->days, day)) {
        use->epoch = lineage->epoch;
        add_days(txn, member, row, day, day);
        row->outcome.exposed = true;
    }
    if (details->max_length != job->terms.max_length) {
        details->max_length = job->terms.max_length;
        details_save(txn, row->row.prefix);
    }
}

const char *uses_legacy_key_scope(struct txn *txn, const struct job *job, bool *is_sure)
{
    if (!job->terms.key_scope || !job->member->legacy_key_scope || !state_of(txn)->arrival)
        return NULL;
    const char *claimed = lineage_of(txn, job->member)->legacy_key_scope;
    *is_sure = claimed != NULL;
    return claimed ? claimed : job->member->legacy_key_scope;
}

void uses_ask_to_merge(struct txn *txn, const char *name)
{
    txn_ask_meta(txn, META_USE, name);
    txn_ask_meta(txn, META_LINEAGE, use_lineage(&txn->arena, name));
}

/* The lineage is emptied, so that the next draw compares its row with all the others. */
bool uses_merge(struct txn *txn, const struct seq_meta *given)
{
    struct use *use = use_of(txn, txn_meta(txn, META_USE, given->name));
    const struct use *theirs = use_of(txn, &(struct meta_state){.meta = *given});
    struct meta_state *lineage = txn_meta(txn, META_LINEAGE, use_lineage(&txn->arena, given->name));
    const char *days = days_union(&txn->arena, use->days, theirs->days);
    if (strcmp(days, use->days) == 0)
        return false;
    use->days = days;
    use->values = theirs->values;
    use->signature = use->signature ? use->signature : theirs->signature;
    use->legacy_key_scope =
        use->legacy_key_scope ? use->legacy_key_scope : theirs->legacy_key_scope;
    save_use(txn, use);
    lineage->parsed = NULL;
    if (meta_value(lineage))
        txn_put_meta(txn, lineage, "");
    return true;
}
