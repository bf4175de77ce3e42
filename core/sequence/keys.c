#include "sequence/keys.h"

#include "sequence/change.h"
#include "series/uses.h"
#include "txn/copy.h"
#include "txn/spans.h"

#include <inttypes.h>

/* A series' scope keeps its tab in front, by which the drivers know it. */
const char *keys_stored_scope(struct arena *arena, const char *tenant_scope, const char *key_scope)
{
    if (!*tenant_scope)
        return key_scope;
    bool of_series = *key_scope == '\t';
    return arena_concat(arena, of_series ? "\t" : "", tenant_scope, key_scope + of_series, NULL);
}

static const char *scope_for(struct txn *txn, const struct job *job, const struct row_state *row)
{
    return job->terms.key_scope ? keys_stored_scope(&txn->arena, job->scope, job->terms.key_scope)
                                : row->row.prefix;
}

/* NULL if there is none to look under. */
static const char *legacy_scope_for(struct txn *txn, const struct job *job, bool *is_sure)
{
    const char *scope = uses_legacy_key_scope(txn, job, is_sure);
    return scope ? keys_stored_scope(&txn->arena, job->scope, scope) : NULL;
}

static void want(GArray *wanted, const char *scope, const char *key)
{
    struct seq_key receipt = {.scope = scope, .key = key};
    if (scope)
        g_array_append_val(wanted, receipt);
}

/* The original's table may have the prefix under another spelling, which is then the scope. */
static bool scope_is_known(const struct txn *txn, const struct job *job)
{
    return job->terms.key_scope || txn->traits.exact;
}

void keys_ask(struct txn *txn, const struct job *job)
{
    if (job->action->draws && job->ask.key && scope_is_known(txn, job))
        txn_ask_key(txn,
                    job->terms.key_scope
                        ? keys_stored_scope(&txn->arena, job->scope, job->terms.key_scope)
                        : job->ask.prefix,
                    job->ask.key);
}

enum seq_outcome keys_load(struct txn *txn, const struct jobs *jobs)
{
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    FOR_EACH_JOB (job, jobs) {
        if (!job->action->draws || !job->ask.key)
            continue;
        if (!scope_is_known(txn, job))
            want(wanted, scope_for(txn, job, txn_row(txn, job->ask.prefix)), job->ask.key);
        want(wanted, legacy_scope_for(txn, job, &(bool){false}), job->ask.key);
    }
    return txn_find_keys(txn, wanted);
}

static struct receipt *find(const struct txn *txn, const char *scope, const char *key)
{
    struct receipt *receipt = txn_receipt(txn, scope, key);
    return receipt && receipt->key.expires >= txn->now ? receipt : NULL;
}

/*
 * Finds the receipt of the job's own series and values, or else prefix, and reads its row. It may
 * be NULL.
 */
static enum seq_outcome find_for(struct txn *txn, const struct job *job,
                                 const struct row_state *row, struct receipt **receipt)
{
    bool is_sure = true;
    *receipt = find(txn, scope_for(txn, job, row), job->ask.key);
    const char *legacy = *receipt ? NULL : legacy_scope_for(txn, job, &is_sure);
    if (legacy)
        *receipt = find(txn, legacy, job->ask.key);
    if (!*receipt)
        return SEQ_DONE;
    struct row_state *drawn = NULL;
    if (strcmp((*receipt)->key.prefix, row->row.prefix) != 0 || !is_sure)
        TRY(row_load(txn, (*receipt)->key.prefix, &drawn));
    if (!is_sure && texts_have(&row_details(txn, drawn)->series, job->member->series))
        *receipt = NULL;
    return SEQ_DONE;
}

/* The key of a series may have drawn in another period, and so from another row. */
static bool is_of_row(const struct seq_key *key, const struct row_state *row)
{
    return strcmp(key->prefix, row->row.prefix) == 0;
}

/* A key that expires was drawn without a ledger, but the row may have got one since. */
static bool may_be_voided(const struct seq_key *key, const struct row_state *row)
{
    return key->count > 0 && (key->expires == SEQ_KEY_FOREVER || row_has_entries(row));
}

enum seq_outcome keys_find_other_period(struct txn *txn, const struct job *job,
                                        const struct seq_key *key, const struct seq_entry **draw)
{
    GPtrArray *draws = NULL;
    *draw = NULL;
    if (!job->ask.date || !job->member || key->count == 0 ||
        strcmp(key->prefix, job->ask.prefix) == 0)
        return SEQ_DONE;
    TRY(txn_find_covering(txn, key->prefix, key->first, key->first, "draw", &draws));
    const struct seq_entry *last = draws->len > 0 ? draws->pdata[draws->len - 1] : NULL;
    g_autofree char *text =
        last ? g_strndup(last->date ? last->date : last->time, strlen("2026-12-31")) : NULL;
    GDate day = {0};
    if (text && clock_parse_day(text, &day) && !period_has(&job->member->period, &day))
        *draw = last;
    return SEQ_DONE;
}

/* A draw's `loaded`, if its key is known. */
struct replay {
    const struct seq_key *key;
    bool is_withdrawn;
    bool is_no_retry; /* the key is old, and has come for another period */
};

static bool is_older_than_ttl(const struct txn *txn, const struct seq_entry *draw)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(draw->time, NULL);
    return !time || (txn->now - g_date_time_to_unix(time)) * SECOND > txn->config->key_ttl;
}

enum seq_outcome keys_load_replay(struct txn *txn, struct job *job, const struct row_state *row)
{
    struct receipt *receipt = NULL;
    job->loaded = NULL;
    TRY(find_for(txn, job, row, &receipt));
    if (!receipt)
        return SEQ_DONE;
    const struct seq_key *key = &receipt->key;
    const struct seq_entry *elsewhen = NULL;
    TRY(keys_find_other_period(txn, job, key, &elsewhen));
    struct replay replay = {.key = key,
                            .is_no_retry = elsewhen && is_older_than_ttl(txn, elsewhen)};
    if (may_be_voided(key, row)) {
        GPtrArray *voids = NULL;
        int64_t last = key->first + (key->count - 1);
        TRY(txn_find_covering(txn, key->prefix, key->first, last, "void", &voids));
        g_autoptr(GArray) voided = spans_of(voids, "void", NULL);
        replay.is_withdrawn = spans_count(voided, key->first, last) == key->count;
    }
    job->loaded = arena_copy(&txn->arena, &replay);
    return SEQ_DONE;
}

static bool check_replay(struct txn *txn, struct job *job, const struct replay *replay)
{
    const struct seq_key *key = replay->key;
    if (replay->is_no_retry)
        return job_fail(job, SEQ_KEY_REUSED,
                        "this key drew for another period long ago, and a ledger keeps its keys "
                        "for good; put the year in your keys");
    if (g_strcmp0(key->by, job->caller.name) != 0)
        return job_fail(job, SEQ_KEY_REUSED,
                        "this key came before from another caller; use a new key");
    if (key->count != job->ask.draw.count)
        return job_fail(job, SEQ_KEY_REUSED,
                        "this key came before with size %" PRId64
                        "; send that size, or use a new key",
                        key->count);
    if (!job_may_use(job, key->prefix))
        return false;
    struct code_form form = receipt_form(&txn->arena, key);
    return !replay->is_withdrawn ||
           job_fail(job, SEQ_WITHDRAWN, "this key drew %s%s, which has been voided; use a new key",
                    code_format(&txn->arena, &form, key->first),
                    key->count > 1 ? " and the rest of a batch" : "");
}

bool keys_replay(struct txn *txn, struct job *job, struct row_state *row)
{
    const struct replay *replay = job->loaded;
    if (!replay || !check_replay(txn, job, replay))
        return replay != NULL;

    const struct seq_key *key = replay->key;
    job->answer.form = receipt_form(&job->arena, key);
    job->answer.replayed = true;
    job->answer.first = key->first;
    job->answer.count = key->count;
    row_expose(txn, is_of_row(key, row) ? row : txn_row(txn, key->prefix));
    return true;
}

void keys_record(struct txn *txn, const struct job *job, struct row_state *row, bool forever)
{
    int64_t seconds = (txn->config->key_ttl + SECOND - 1) / SECOND;
    struct seq_key receipt = receipt_of_draw(job, row);
    receipt.scope = scope_for(txn, job, row);
    receipt.key = job->ask.key;
    receipt.expires = forever ? SEQ_KEY_FOREVER : txn->now + seconds;
    txn_put_key(txn, &receipt);
    /*
     * The ledger has no index of keys, which would slow every draw. It finds them by their
     * receipts.
     */
    if (forever && job->terms.key_scope &&
        texts_add(&txn->arena, &row_details(txn, row)->key_scopes, job->terms.key_scope))
        details_save(txn, row->row.prefix);
}

enum seq_outcome keys_trace(struct txn *txn, const struct job *job, struct row_state *row,
                            GPtrArray *keys)
{
    const struct texts *scopes = &row_details(txn, row)->key_scopes;
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    want(wanted, row->row.prefix, job->ask.key);
    for (size_t i = 0; i < scopes->count; i++)
        want(wanted, keys_stored_scope(&txn->arena, job->scope, scopes->items[i]), job->ask.key);
    guint of_row = wanted->len;
    struct receipt *own = NULL;
    if (job->terms.key_scope) {
        want(wanted, scope_for(txn, job, row), job->ask.key);
        want(wanted, legacy_scope_for(txn, job, &(bool){false}), job->ask.key);
    }
    TRY(txn_find_keys(txn, wanted));
    if (job->terms.key_scope)
        TRY(find_for(txn, job, row, &own));
    if (own && own->key.count > 0) {
        g_ptr_array_add(keys, &own->key);
        return SEQ_DONE;
    }

    for (guint i = 0; i < of_row; i++) {
        struct receipt *receipt =
            find(txn, g_array_index(wanted, struct seq_key, i).scope, job->ask.key);
        /* One draw has two receipts if release 1.0 made it: its series' and its prefix's. */
        if (receipt && receipt->key.count > 0 && is_of_row(&receipt->key, row) &&
            (keys->len == 0 ||
             ((const struct seq_key *)keys->pdata[0])->first != receipt->key.first))
            g_ptr_array_add(keys, &receipt->key);
    }
    return SEQ_DONE;
}

const char *keys_unquoted(struct arena *arena, const char *key)
{
    if (*key != '"')
        return NULL;
    char *unquoted = arena_alloc(arena, strlen(key));
    char *end = unquoted;
    for (key++; *key && *key != '"'; key++) {
        if (*key == '\\' && *++key != '"' && *key != '\\')
            return NULL;
        *end++ = *key;
    }
    return *key && !key[1] && *unquoted ? unquoted : NULL;
}

bool keys_adopt(struct txn *txn, const struct seq_key *key)
{
    bool adds = key->expires >= txn->now && !find(txn, key->scope, key->key);
    if (adds)
        txn_put_key(txn, key);
    return adds;
}
