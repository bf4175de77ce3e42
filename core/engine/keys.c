#include "engine/keys.h"

#include "engine/action.h"
#include "engine/details.h"
#include "engine/guards/floors.h"
#include "engine/ledger/spans.h"
#include "engine/load.h"

#include <inttypes.h>

/* A series' scope keeps its tab in front, by which the drivers know it. */
const char *keys_stored_scope(struct arena *arena, const char *tenant_scope, const char *key_scope)
{
    if (!*tenant_scope)
        return key_scope;
    bool of_series = *key_scope == '\t';
    return arena_concat(arena, of_series ? "\t" : "", tenant_scope, key_scope + of_series, NULL);
}

static const char *scope_for(struct sheet *sheet, const struct job *job,
                             const struct row_state *row)
{
    return job->terms.key_scope ? keys_stored_scope(&sheet->arena, job->scope, job->terms.key_scope)
                                : row->row.prefix;
}

static void want(GArray *wanted, const char *scope, const char *key)
{
    struct seq_key receipt = {.scope = scope, .key = key};
    if (key)
        g_array_append_val(wanted, receipt);
}

static void want_for_bunch(GArray *wanted, struct sheet *sheet, const struct bunch *bunch)
{
    const struct row_state *row = sheet_row(sheet, bunch->first->ask.prefix);
    FOR_EACH_IN_BUNCH (job, bunch) {
        if (!job->ask.key)
            continue;
        const char *scope = scope_for(sheet, job, row);
        want(wanted, scope, job->ask.key);
        want(wanted, scope, job->terms.key_as_sent);
    }
}

enum seq_outcome keys_load(struct loader *loader)
{
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    for (const struct bunch *bunch = loader->bunches; bunch; bunch = bunch->next)
        if (bunch->has_keys)
            want_for_bunch(wanted, &loader->sheet, bunch);
    return loader_find_keys(loader, wanted);
}

static struct receipt *find(const struct sheet *sheet, const char *scope, const char *key)
{
    struct receipt *receipt = key ? sheet_receipt(sheet, scope, key) : NULL;
    return receipt && receipt->key.expires >= sheet->now ? receipt : NULL;
}

static struct receipt *find_for(struct sheet *sheet, const struct job *job,
                                const struct row_state *row)
{
    const char *scope = scope_for(sheet, job, row);
    struct receipt *as_sent = find(sheet, scope, job->terms.key_as_sent);
    return as_sent ? as_sent : find(sheet, scope, job->ask.key);
}

/* The key of a series may have drawn in another period, and so from another row. */
static bool is_of_row(const struct seq_key *key, const struct row_state *row)
{
    return strcmp(key->prefix, row->row.prefix) == 0;
}

/* A key that expires was drawn without a ledger, but the row may have got one since. */
static bool may_be_voided(const struct seq_key *key, const struct row_state *row)
{
    return key->count > 0 && (key->expires == KEY_NEVER_EXPIRES || row_has_entries(row));
}

enum seq_outcome keys_load_replay(struct loader *loader, const struct job *job,
                                  const struct row_state *row)
{
    const struct receipt *receipt = find_for(&loader->sheet, job, row);
    if (!receipt)
        return SEQ_DONE;
    const struct seq_key *key = &receipt->key;
    if (!is_of_row(key, row))
        TRY(load_further_row(loader, key->prefix));
    if (!may_be_voided(key, row))
        return SEQ_DONE;
    return loader_find_covering(loader, key->prefix, key->first, key->first + (key->count - 1),
                                "void");
}

static bool is_withdrawn(const struct sheet *sheet, const struct seq_key *key,
                         const struct row_state *row)
{
    if (!may_be_voided(key, row))
        return false;
    g_autoptr(GArray) voided = spans_of(sheet->covering, "void", NULL);
    return spans_count(voided, key->first, key->first + (key->count - 1)) == key->count;
}

static bool check_replay(struct sheet *sheet, struct job *job, const struct seq_key *key,
                         const struct row_state *row)
{
    if (g_strcmp0(key->by, job->caller.name) != 0)
        return job_fail(job, SEQ_KEY_REUSED,
                        "this key came before from another caller; use a new key");
    if (key->count != job->ask.count)
        return job_fail(job, SEQ_KEY_REUSED,
                        "this key came before with size %" PRId64
                        "; send that size, or use a new key",
                        key->count);
    if (!job_may_use(job, key->prefix))
        return false;
    return !is_withdrawn(sheet, key, row) ||
           job_fail(job, SEQ_WITHDRAWN, "this key drew %s%s, which has been voided; use a new key",
                    code_format(&sheet->arena,
                                &(struct code_form){key->head, key->tail, key->width}, key->first),
                    key->count > 1 ? " and the rest of a batch" : "");
}

bool keys_replay(struct sheet *sheet, struct job *job, struct row_state *row)
{
    struct receipt *receipt = find_for(sheet, job, row);
    if (!receipt || !check_replay(sheet, job, &receipt->key, row))
        return receipt != NULL;

    struct seq_key *key = &receipt->key;
    job->answer.form = (struct code_form){arena_strdup(&job->arena, key->head),
                                          arena_strdup(&job->arena, key->tail), key->width};
    job->answer.first = key->first;
    job->answer.count = key->count;
    floors_ensure_mark(sheet, is_of_row(key, row) ? row : sheet_row(sheet, key->prefix),
                       key->first + (key->count - 1));
    /* The first commit may be visible but not yet replicated. Ours will wait for it. */
    key->replays++;
    receipt->changed = sheet->dirty = true;
    return true;
}

void keys_record(struct sheet *sheet, const struct job *job, struct row_state *row, bool forever)
{
    const struct answer *answer = &job->answer;
    int64_t seconds = (sheet->config->key_ttl + SECOND - 1) / SECOND;
    sheet_put_key(sheet, &(struct seq_key){
                             .scope = scope_for(sheet, job, row),
                             .key = job->ask.key,
                             .prefix = row->row.prefix,
                             .head = answer->form.head,
                             .tail = answer->form.tail,
                             .first = answer->first,
                             .count = answer->count,
                             .width = answer->form.width,
                             .by = job->caller.name,
                             .expires = forever ? KEY_NEVER_EXPIRES : sheet->now + seconds,
                         });
    /*
     * The ledger has no index of keys, which would slow every draw. It finds them by their
     * receipts.
     */
    if (forever && job->terms.key_scope &&
        details_add_key_scope(&sheet->arena, row_details(sheet, row), job->terms.key_scope))
        details_save(sheet, row->row.prefix);
}

enum seq_outcome keys_trace(struct loader *loader, const struct job *job, struct row_state *row,
                            GPtrArray *keys)
{
    struct sheet *sheet = &loader->sheet;
    const struct details *details = row_details(sheet, row);
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    want(wanted, scope_for(sheet, job, row), job->ask.key);
    if (job->terms.key_scope)
        want(wanted, row->row.prefix, job->ask.key);
    for (size_t i = 0; i < details->key_scope_count; i++)
        if (g_strcmp0(details->key_scopes[i], job->terms.key_scope) != 0)
            want(wanted, keys_stored_scope(&sheet->arena, job->scope, details->key_scopes[i]),
                 job->ask.key);
    TRY(loader_find_keys(loader, wanted));

    for (guint i = 0; i < wanted->len; i++) {
        struct receipt *receipt =
            find(sheet, g_array_index(wanted, struct seq_key, i).scope, job->ask.key);
        bool of_own_series = i == 0 && job->terms.key_scope;
        if (!receipt || receipt->key.count == 0 ||
            (!of_own_series && !is_of_row(&receipt->key, row)))
            continue;
        /* Release 1.0 filed a series' key under the prefix as well. */
        if (keys->len == 0 || ((const struct seq_key *)keys->pdata[0])->first != receipt->key.first)
            g_ptr_array_add(keys, &receipt->key);
        if (of_own_series)
            break;
    }
    return SEQ_DONE;
}
