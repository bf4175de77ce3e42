#include "series/uses.h"

#include "base/scope.h"
#include "code/overlap.h"
#include "series/closures.h"
#include "txn/state.h"

struct lineage {
    struct meta_state *meta;
    const char *signature; /* NULL before the first draw */
    const char *epoch;     /* random; new with each change of the signature */
    bool is_mixed;
    const char *legacy_key_scope;

    GPtrArray *uses;           /* all of them, once they have been read; else NULL */
    const char *other_backend; /* that has uses under another definition, or NULL */
    bool has_asked_peers;
};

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

static struct use *use_of(struct txn *txn, struct meta_state *meta)
{
    if (meta->parsed)
        return meta->parsed;
    struct arena *arena = &txn->arena;
    const json_t *json = txn_json(txn, meta);
    struct use use = {.meta = meta,
                      .prefix = use_prefix(arena, meta->meta.name),
                      .values = json_text_at(arena, json, "values"),
                      .days = json_text_at(arena, json, "days"),
                      .signature = json_text_at(arena, json, "signature"),
                      .epoch = json_text_at(arena, json, "epoch"),
                      .legacy_key_scope = json_text_at(arena, json, "legacyKeyScope")};
    if (meta_value(meta) && (!use.values || !use.days))
        txn_fault_damaged(txn, meta);
    use.values = use.values ? use.values : "";
    use.days = use.days ? use.days : "";
    return meta->parsed = arena_copy(arena, &use);
}

static void save_use(struct txn *txn, const struct use *use)
{
    json_t *json =
        json_pack("{ss ss ss* ss* ss*}", "values", use->values, "days", use->days, "signature",
                  use->signature, "epoch", use->epoch, "legacyKeyScope", use->legacy_key_scope);
    txn_put_meta(txn, use->meta, json_take_text(&txn->arena, json));
}

static struct lineage *lineage_of(struct txn *txn, const struct member *member)
{
    struct meta_state *meta = txn_meta(txn, META_LINEAGE, member->lineage);
    if (meta->parsed)
        return meta->parsed;
    struct arena *arena = &txn->arena;
    const json_t *json = txn_json(txn, meta);
    struct lineage lineage = {.meta = meta,
                              .signature = json_text_at(arena, json, "signature"),
                              .epoch = json_text_at(arena, json, "epoch"),
                              .is_mixed = json_flag_at(json, "mixed"),
                              .legacy_key_scope = json_text_at(arena, json, "legacyKeyScope")};
    return meta->parsed = arena_copy(arena, &lineage);
}

static void save_lineage(struct txn *txn, const struct lineage *lineage)
{
    json_t *json =
        json_pack("{ss* ss* sb ss*}", "signature", lineage->signature, "epoch", lineage->epoch,
                  "mixed", lineage->is_mixed, "legacyKeyScope", lineage->legacy_key_scope);
    txn_put_meta(txn, lineage->meta, json_take_text(&txn->arena, json));
}

static struct use *own_use(struct txn *txn, const struct member *member)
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

static bool has_changed(const struct lineage *lineage, const struct member *member)
{
    return g_strcmp0(lineage->signature, member->signature) != 0;
}

/* Whether the row has to be compared with the lineage's others. */
static bool is_behind(struct txn *txn, const struct member *member)
{
    const struct lineage *lineage = lineage_of(txn, member);
    return has_changed(lineage, member) ||
           (lineage->is_mixed && g_strcmp0(own_use(txn, member)->epoch, lineage->epoch) != 0);
}

/* Two rows of one definition are of different periods. */
static bool is_of_other_form(const struct use *use, const struct job *job)
{
    return g_strcmp0(use->signature, job->member->signature) != 0 &&
           strcmp(use->prefix, job->ask.prefix) != 0;
}

static bool is_forerunner(const struct use *use, const struct job *job)
{
    return is_of_other_form(use, job) && days_in_period(use->days, &job->member->period).inside > 0;
}

/* A row that printed a part of the date without restarting at it has claimed its numbers for any
 * value of that part. */
static bool claims_codes(struct txn *txn, const struct use *use, const struct job *job)
{
    if (!is_of_other_form(use, job))
        return false;
    struct layout layout = layout_of(&txn->arena, use->prefix);
    const struct code_form *form = &job->terms.form;
    return layout.has_open_date &&
           overlap_first(&(struct code_run){form_for_open_rows(&txn->arena, *form), 1, 1},
                         &(struct printed){&layout, form->width, 1}) > 0;
}

struct consultation {
    const struct job *job;
    struct lineage *lineage;
    struct closure closure; /* as this backend has it */
};

static bool has_use(const GPtrArray *uses, const char *prefix)
{
    for (guint i = 0; i < uses->len; i++)
        if (strcmp(((const struct use *)uses->pdata[i])->prefix, prefix) == 0)
            return true;
    return false;
}

/* A use that this backend has too is of a row that has been moved here. */
static enum seq_outcome look_at_peer(struct txn *peer, void *context)
{
    const struct consultation *consultation = context;
    GPtrArray *uses = NULL;
    TRY(uses_list(peer, consultation->job->member->lineage, &uses));
    for (guint i = 0; i < uses->len; i++) {
        const struct use *use = uses->pdata[i];
        struct row_state *row = NULL;
        if (is_forerunner(use, consultation->job) &&
            !has_use(consultation->lineage->uses, use->prefix))
            TRY(row_load(peer, use->prefix, &row));
        if (row && row->live)
            consultation->lineage->other_backend = txn_backend_name(peer);
    }
    closures_ask(peer, consultation->job);
    TRY(txn_search(peer));
    struct closure closure = closures_find(peer, consultation->job->member);
    if (closure.is_closed && !consultation->closure.is_closed &&
        closure.set_at > consultation->closure.set_at && consultation->job->action->draws)
        consultation->lineage->other_backend = txn_backend_name(peer);
    return SEQ_DONE;
}

static enum seq_outcome ask_peers(struct txn *txn, const struct job *job, struct lineage *lineage)
{
    const struct peers *peers = &txn->database->peers;
    if (!peers->read || lineage->has_asked_peers)
        return SEQ_DONE;
    lineage->has_asked_peers = true;
    closures_ask(txn, job);
    TRY(txn_search(txn));
    if (!lineage->uses)
        TRY(uses_list(txn, job->member->lineage, &lineage->uses));
    for (size_t i = 0; i < txn->config->backend_count; i++)
        if (i != txn->backend)
            peers->read(peers->context, i, look_at_peer,
                        &(struct consultation){job, lineage, closures_find(txn, job->member)});
    return SEQ_DONE;
}

enum seq_outcome uses_load(struct txn *txn, const struct job *job)
{
    const struct member *member = job->member;
    struct lineage *lineage = lineage_of(txn, member);
    if (job->action->makes_rows &&
        (!meta_value(own_use(txn, member)->meta) || has_changed(lineage, member)))
        TRY(ask_peers(txn, job, lineage));
    if (!is_behind(txn, member))
        return SEQ_DONE;

    if (!lineage->uses)
        TRY(uses_list(txn, member->lineage, &lineage->uses));
    for (guint i = 0; i < lineage->uses->len; i++) {
        const struct use *use = lineage->uses->pdata[i];
        lineage->is_mixed |= g_strcmp0(use->signature, member->signature) != 0;
        lineage->legacy_key_scope =
            lineage->legacy_key_scope ? lineage->legacy_key_scope : use->legacy_key_scope;
        if (is_forerunner(use, job) || claims_codes(txn, use, job))
            row_ask(txn, use->prefix);
    }
    return rows_load_details(txn);
}

bool uses_are_mixed(struct txn *txn, const struct job *job)
{
    return lineage_of(txn, job->member)->is_mixed;
}

/* Going on above the old counter avoids the old codes only where codes rise with their numbers. */
static bool check_scrambling(struct txn *txn, struct job *job, const struct row_state *earlier)
{
    const struct code_form *form = &job->terms.form;
    const struct counter *before = code_counter_of(&txn->arena, earlier->row.prefix);
    if (!(form->counter && form->counter->is_scrambled) && !(before && before->is_scrambled))
        return true;
    struct layout layout = layout_of(&txn->arena, earlier->row.prefix);
    struct code_run all = {*form, 1,
                           form->counter ? form->counter->largest : code_largest(form->width)};
    return !overlap_is_possible(
               code_run_template(&txn->arena, &all),
               &(struct printed){&layout, earlier->row.code_length, earlier->row.sequence}) ||
           job_fail(job, SEQ_INVALID,
                    "the new form of series %s could print its old codes, since one of the two is "
                    "scrambled; give it another text or length",
                    job->member->series);
}

/* The rows that the job's must go on above. The caller frees the array, which may be NULL. */
static GPtrArray *earlier_rows(struct txn *txn, const struct job *job, const struct row_state *row)
{
    const struct lineage *lineage = job->member ? lineage_of(txn, job->member) : NULL;
    if (!lineage || !lineage->uses || !is_behind(txn, job->member))
        return NULL;
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < lineage->uses->len; i++) {
        const struct use *use = lineage->uses->pdata[i];
        struct row_state *earlier = is_forerunner(use, job) || claims_codes(txn, use, job)
                                        ? txn_find_row(txn, use->prefix)
                                        : NULL;
        if (earlier && earlier->live && earlier != row &&
            texts_have(&row_details(txn, earlier)->series, job->member->series))
            g_ptr_array_add(rows, earlier);
    }
    return rows;
}

void uses_carry(struct txn *txn, struct job *job, const struct row_state *row)
{
    g_autoptr(GPtrArray) earlier = earlier_rows(txn, job, row);
    job->carried = 0;
    for (guint i = 0; earlier && i < earlier->len; i++)
        job->carried = MAX(job->carried, row_reached(earlier->pdata[i]));
}

bool uses_check(struct txn *txn, struct job *job, const struct row_state *row)
{
    const struct member *member = job->member;
    uses_carry(txn, job, row);
    if (!member)
        return true;
    const struct lineage *lineage = lineage_of(txn, member);
    bool may_be_old = !lineage->signature && state_of(txn)->arrival;
    if (member->flaw && has_changed(lineage, member) && !may_be_old && !row->live)
        return job_fail(job, SEQ_INVALID, "%s", member->flaw);
    if (lineage->other_backend)
        return job_fail(
            job, SEQ_INVALID,
            "series %s has drawn for this period, or closed it, in backend %s, so its count cannot "
            "go on in "
            "backend %s; give it a rule that matches both its forms, and run micro-seq move",
            member->series, lineage->other_backend, txn_backend_name(txn));

    g_autoptr(GPtrArray) earlier = earlier_rows(txn, job, row);
    for (guint i = 0; earlier && i < earlier->len; i++)
        if (!check_scrambling(txn, job, earlier->pdata[i]))
            return false;
    return true;
}

static void add_days(struct txn *txn, const struct member *member, struct row_state *row,
                     const GDate *first, const GDate *last)
{
    struct lineage *lineage = lineage_of(txn, member);
    struct use *use = own_use(txn, member);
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
    own_use(txn, member)->legacy_key_scope = arena_strdup(&txn->arena, member->legacy_key_scope);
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
    struct use *use = own_use(txn, member);
    struct details *details = row_details(txn, row);
    const GDate *day = &member->period.day;
    bool is_new = !texts_have(&details->series, member->series);
    if (is_new && row->is_stored && row->stored.sequence > 0 && state_of(txn)->arrival)
        use->legacy_key_scope = arena_strdup(&txn->arena, member->legacy_key_scope);

    if (has_changed(lineage, member) || (use->legacy_key_scope && !lineage->legacy_key_scope)) {
        if (lineage->signature && has_changed(lineage, member)) {
            lineage->is_mixed = true;
            state_drop_caches(txn); /* a block of an earlier row may now be below the count */
        }
        lineage->signature = arena_strdup(&txn->arena, member->signature);
        lineage->epoch = txn_random_name(txn);
        lineage->legacy_key_scope =
            lineage->legacy_key_scope ? lineage->legacy_key_scope : use->legacy_key_scope;
        save_lineage(txn, lineage);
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
