#include "sequence/keys.h"

#include "sequence/change.h"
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

static void want(GArray *wanted, const char *scope, const char *key)
{
    struct seq_key receipt = {.scope = scope, .key = key};
    g_array_append_val(wanted, receipt);
}

enum seq_outcome keys_load(struct txn *txn, const struct jobs *jobs)
{
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    FOR_EACH_JOB (job, jobs)
        if (job->action->draws && job->ask.key)
            want(wanted, scope_for(txn, job, txn_row(txn, job->ask.prefix)), job->ask.key);
    return txn_find_keys(txn, wanted);
}

static struct receipt *find(const struct txn *txn, const char *scope, const char *key)
{
    struct receipt *receipt = txn_receipt(txn, scope, key);
    return receipt && receipt->key.expires >= txn->now ? receipt : NULL;
}

static struct receipt *find_for(struct txn *txn, const struct job *job, const struct row_state *row)
{
    return find(txn, scope_for(txn, job, row), job->ask.key);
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

enum seq_outcome keys_load_replay(struct txn *txn, struct job *job, const struct row_state *row)
{
    const struct receipt *receipt = find_for(txn, job, row);
    if (!receipt)
        return SEQ_DONE;
    const struct seq_key *key = &receipt->key;
    if (!is_of_row(key, row))
        TRY(row_load(txn, key->prefix, &(struct row_state *){NULL}));
    GPtrArray *voids = NULL;
    if (may_be_voided(key, row))
        TRY(txn_find_covering(txn, key->prefix, key->first, key->first + (key->count - 1), "void",
                              &voids));
    job->loaded = voids;
    return SEQ_DONE;
}

static bool is_withdrawn(const struct job *job, const struct seq_key *key,
                         const struct row_state *row)
{
    if (!may_be_voided(key, row))
        return false;
    g_autoptr(GArray) voided = spans_of(job->loaded, "void", NULL);
    return spans_count(voided, key->first, key->first + (key->count - 1)) == key->count;
}

static bool check_replay(struct txn *txn, struct job *job, const struct seq_key *key,
                         const struct row_state *row)
{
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
    return !is_withdrawn(job, key, row) ||
           job_fail(job, SEQ_WITHDRAWN, "this key drew %s%s, which has been voided; use a new key",
                    code_format(&txn->arena, &(struct code_form){key->head, key->tail, key->width},
                                key->first),
                    key->count > 1 ? " and the rest of a batch" : "");
}

bool keys_replay(struct txn *txn, struct job *job, struct row_state *row)
{
    struct receipt *receipt = find_for(txn, job, row);
    if (!receipt || !check_replay(txn, job, &receipt->key, row))
        return receipt != NULL;

    struct seq_key *key = &receipt->key;
    job->answer.form = (struct code_form){arena_strdup(&job->arena, key->head),
                                          arena_strdup(&job->arena, key->tail), key->width};
    job->answer.first = key->first;
    job->answer.count = key->count;
    row_expose(txn, is_of_row(key, row) ? row : txn_row(txn, key->prefix));
    return true;
}

void keys_record(struct txn *txn, const struct job *job, struct row_state *row, bool forever)
{
    const struct answer *answer = &job->answer;
    int64_t seconds = (txn->config->key_ttl + SECOND - 1) / SECOND;
    txn_put_key(txn, &(struct seq_key){
                         .scope = scope_for(txn, job, row),
                         .key = job->ask.key,
                         .prefix = row->row.prefix,
                         .head = answer->form.head,
                         .tail = answer->form.tail,
                         .first = answer->first,
                         .count = answer->count,
                         .width = answer->form.width,
                         .by = job->caller.name,
                         .expires = forever ? SEQ_KEY_FOREVER : txn->now + seconds,
                     });
    /*
     * The ledger has no index of keys, which would slow every draw. It finds them by their
     * receipts.
     */
    if (forever && job->terms.key_scope &&
        details_add_key_scope(&txn->arena, row_details(txn, row), job->terms.key_scope))
        details_save(txn, row->row.prefix);
}

enum seq_outcome keys_trace(struct txn *txn, const struct job *job, struct row_state *row,
                            GPtrArray *keys)
{
    const struct details *details = row_details(txn, row);
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    want(wanted, scope_for(txn, job, row), job->ask.key);
    if (job->terms.key_scope)
        want(wanted, row->row.prefix, job->ask.key);
    for (size_t i = 0; i < details->key_scope_count; i++)
        if (g_strcmp0(details->key_scopes[i], job->terms.key_scope) != 0)
            want(wanted, keys_stored_scope(&txn->arena, job->scope, details->key_scopes[i]),
                 job->ask.key);
    TRY(txn_find_keys(txn, wanted));

    for (guint i = 0; i < wanted->len; i++) {
        struct receipt *receipt =
            find(txn, g_array_index(wanted, struct seq_key, i).scope, job->ask.key);
        bool of_own_series = i == 0 && job->terms.key_scope;
        if (!receipt || receipt->key.count == 0 ||
            (!of_own_series && !is_of_row(&receipt->key, row)))
            continue;
        /* One draw has two receipts if release 1.0 made it: its series' and its prefix's. */
        if (keys->len == 0 || ((const struct seq_key *)keys->pdata[0])->first != receipt->key.first)
            g_ptr_array_add(keys, &receipt->key);
        if (of_own_series)
            break;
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
