#include "series/known.h"

#include "base/scope.h"
#include "series/stored.h"

/* A stored series, which is parsed only if its first text fits. */
struct candidate {
    const char *name;
    const char *settings;
    const char *lead;
    struct series *series; /* NULL until it is parsed */
    bool is_broken;
};

struct fetch {
    struct txn *txn; /* that keeps what is fetched */
    const char *scope;
    GArray *candidates;
};

static enum seq_outcome fetch_stored(struct txn *source, void *context)
{
    const struct fetch *fetch = context;
    struct arena *arena = &fetch->txn->arena;
    GPtrArray *records = NULL;
    TRY(txn_list_scope(source, META_SERIES, fetch->scope, &records));
    for (guint i = 0; i < records->len; i++) {
        const struct meta_state *record = records->pdata[i];
        json_auto_t *json = json_object_from(meta_value(record));
        const char *pattern = json_string_value(json_object_get(json, "pattern"));
        if (!pattern)
            continue;
        struct candidate candidate = {.name = arena_strdup(arena, unscoped(record->meta.name)),
                                      .settings = arena_strdup(arena, record->meta.value),
                                      .lead = arena_strndup(arena, pattern, strcspn(pattern, "{"))};
        g_array_append_val(fetch->candidates, candidate);
    }
    return SEQ_DONE;
}

static enum seq_outcome stored_candidates(struct txn *txn, const char *scope, GArray **candidates)
{
    static const char owner;
    GHashTable *by_scope = txn_scratch(txn, &owner);
    if (!by_scope)
        by_scope = txn_keep(
            txn, &owner,
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
            (GDestroyNotify)g_hash_table_unref);
    if ((*candidates = g_hash_table_lookup(by_scope, scope)))
        return SEQ_DONE;
    struct fetch fetch = {txn, scope,
                          *candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate))};
    g_hash_table_insert(by_scope, g_strdup(scope), *candidates);
    const struct peers *peers = &txn->database->peers;
    if (txn->backend == 0)
        return fetch_stored(txn, &fetch);
    if (peers->read)
        peers->read(peers->context, 0, fetch_stored, &fetch);
    return SEQ_DONE;
}

size_t without_end_punctuation(const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && (g_ascii_ispunct(text[length - 1]) || text[length - 1] == ' '))
        length--;
    return length;
}

/* A text may lack the punctuation at the end of the series' first. */
static bool may_concern(const char *name, const char *lead, const char *text)
{
    return g_ascii_strncasecmp(text, lead, without_end_punctuation(lead)) == 0 ||
           strcmp(name, text) == 0;
}

static const struct series *parse(struct txn *txn, struct candidate *candidate)
{
    if (!candidate->series) {
        json_auto_t *settings = json_object_from(candidate->settings);
        struct seq_error ignored;
        candidate->series = txn_keep(txn, NULL, arena_new(&txn->arena, struct series, 1),
                                     (GDestroyNotify)series_clear);
        candidate->is_broken =
            !series_from_json(&txn->arena, candidate->name, settings, candidate->series, &ignored);
    }
    return candidate->is_broken ? NULL : candidate->series;
}

static bool is_stored(const GArray *candidates, const char *name)
{
    for (guint i = 0; i < candidates->len; i++)
        if (strcmp(g_array_index(candidates, struct candidate, i).name, name) == 0)
            return true;
    return false;
}

/* A tenant's own series hides the file's of that name. Without a tenant, the file's comes first. */
enum seq_outcome known_series(struct txn *txn, const struct config *file, const char *scope,
                              const char *text, GPtrArray **series)
{
    GArray *stored = NULL;
    TRY(stored_candidates(txn, scope, &stored));
    *series = txn_new_array(txn);
    for (guint i = 0; i < stored->len; i++) {
        struct candidate *candidate = &g_array_index(stored, struct candidate, i);
        if (may_concern(candidate->name, candidate->lead, text) &&
            (*scope || !config_find_series(file, candidate->name)) && parse(txn, candidate))
            g_ptr_array_add(*series, candidate->series);
    }
    for (struct series *each = file->series; each < file->series + file->series_count; each++)
        if (may_concern(each->name, series_lead(each), text) &&
            (!*scope || !is_stored(stored, each->name)))
            g_ptr_array_add(*series, each);
    return SEQ_DONE;
}
