#include "txn/territory.h"

#include "base/scope.h"
#include "base/text.h"
#include "txn/state.h"

#define SHUT "\"shut\""

/*
 * A list of globs, each with whether it leads here. Those at the end that change nothing are left
 * out.
 */
static void trim(json_t *globs, bool fallback)
{
    for (size_t size = json_array_size(globs);
         size > 0 && json_is_true(json_array_get(json_array_get(globs, size - 1), 1)) == fallback;
         size--)
        json_array_remove(globs, size - 1);
}

json_t *territory_table(const struct config *config, size_t backend)
{
    json_t *tenants = json_array();
    json_t *rules = json_array();
    for (size_t i = 0; i < config->tenant_count; i++)
        json_array_append_new(tenants, json_pack("[sb]", config->tenants[i].match,
                                                 config->tenants[i].backend == backend));
    for (size_t i = 0; i < config->rule_count; i++)
        json_array_append_new(
            rules, json_pack("[sb]", config->rules[i].match, config->rules[i].backend == backend));
    trim(rules, backend == 0);
    return json_pack("{so so sb}", "tenants", tenants, "rules", rules, "others", backend == 0);
}

const char *territory_plan(struct arena *arena, const struct config *config)
{
    json_t *plan = json_array();
    for (size_t i = 0; i < config->backend_count; i++)
        json_array_append_new(
            plan, json_pack("[so]", config->backends[i].name, territory_table(config, i)));
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, json_take_text(arena, plan), -1);
    return arena_strdup(arena, digest);
}

/* The answer of the first glob that matches, or NULL. */
static const json_t *first_match(const json_t *globs, const char *text)
{
    for (size_t i = 0; text && i < json_array_size(globs); i++)
        if (text_matches(json_string_value(json_array_get(json_array_get(globs, i), 0)), text))
            return json_array_get(json_array_get(globs, i), 1);
    return NULL;
}

static bool table_admits(struct arena *arena, const json_t *table, const char *prefix)
{
    const json_t *answer =
        first_match(json_object_get(table, "tenants"), scope_tenant(arena, prefix));
    if (!answer)
        answer = first_match(json_object_get(table, "rules"), unscoped(prefix));
    return json_is_true(answer ? answer : json_object_get(table, "others"));
}

struct meta_state *territory_meta(struct txn *txn)
{
    return txn_ask_meta(txn, META_ROUTING, "");
}

static void release_json(void *json)
{
    json_decref(json);
}

static const json_t *territory_of(struct txn *txn)
{
    struct meta_state *state = txn_meta(txn, META_ROUTING, "");
    if (!state->parsed) {
        state->parsed = txn_keep(txn, NULL, json_object_from(state->meta.value), release_json);
        if (state->meta.value && !json_is_array(json_object_get(state->parsed, "tables")))
            txn_fault_damaged(txn, state);
    }
    return state->parsed;
}

bool territory_agrees(struct txn *txn)
{
    const json_t *territory = territory_of(txn);
    json_auto_t *tables = json_pack("[o]", territory_table(txn->config, txn->backend));
    const char *name = territory_peer_name(txn, state_of(txn)->identity);
    return json_flag_at(territory, "proven") &&
           (!name || strcmp(name, txn_backend_name(txn)) == 0) &&
           json_equal(tables, json_object_get(territory, "tables"));
}

const char *territory_peer_name(struct txn *txn, const char *identity)
{
    return json_string_value(
        json_object_get(json_object_get(territory_of(txn), "peers"), identity));
}

/* Where no server has ever had a second backend, there is nothing to read. */
static bool is_routed(const struct txn *txn)
{
    return txn->is_routed;
}

static bool admits(struct txn *txn, const char *prefix)
{
    if (!is_routed(txn))
        return true;
    const json_t *territory = territory_of(txn);
    const json_t *tables = json_object_get(territory, "tables");
    for (size_t i = 0; i < json_array_size(tables); i++)
        if (!table_admits(&txn->arena, json_array_get(tables, i), prefix))
            return false;
    return json_flag_at(territory, "proven") || txn->config->backend_count == 1;
}

char *territory_lead(struct arena *arena, const char *prefix)
{
    size_t length = strcspn(prefix, "{");
    const char *brace = prefix[length] ? "{" : "";
    while (length > 0 && g_ascii_isdigit(prefix[length - 1]))
        length--;
    return arena_concat(arena, arena_strndup(arena, prefix, length), brace, NULL);
}

/* A field may print anything, so a lead with one stands for all that start as it does. */
static bool stands_for(const char *lead, const char *other)
{
    return g_str_has_suffix(lead, "{") ? strncmp(lead, other, strlen(lead) - 1) == 0
                                       : strcmp(lead, other) == 0;
}

static bool may_meet_arrival(struct txn *txn, const char *prefix)
{
    const json_t *leads = is_routed(txn) ? json_object_get(territory_of(txn), "awaits") : NULL;
    if (!leads)
        return false;
    const char *own = territory_lead(&txn->arena, prefix);
    for (size_t i = 0; i < json_array_size(leads); i++) {
        const char *lead = json_string_value(json_array_get(leads, i));
        if (lead && (stands_for(lead, own) || stands_for(own, lead)))
            return true;
    }
    return false;
}

void territory_ask(struct txn *txn, const char *prefix)
{
    if (!is_routed(txn))
        return;
    territory_meta(txn);
    txn_ask_meta(txn, META_FENCE, prefix);
}

bool territory_has_fence(struct txn *txn, const char *prefix)
{
    return is_routed(txn) && meta_value(txn_meta(txn, META_FENCE, prefix));
}

void territory_set_fence(struct txn *txn, const char *prefix, bool stands)
{
    if (territory_has_fence(txn, prefix) != stands)
        txn_put_meta(txn, txn_meta(txn, META_FENCE, prefix), stands ? "true" : "");
}

void territory_shut(struct txn *txn, const char *prefix)
{
    txn_put_meta(txn, txn_meta(txn, META_FENCE, prefix), SHUT);
}

bool territory_is_shut(struct txn *txn, const char *prefix)
{
    return is_routed(txn) && g_strcmp0(meta_value(txn_meta(txn, META_FENCE, prefix)), SHUT) == 0;
}

void territory_note_import(struct txn *txn, const char *prefix)
{
    if (territory_is_shut(txn, prefix))
        txn_put_meta(txn, txn_meta(txn, META_FENCE, prefix), "true");
}

void territory_admit(struct txn *txn, const char *prefix)
{
    if (!admits(txn, prefix))
        territory_set_fence(txn, prefix, true);
}

bool territory_check(struct txn *txn, const struct row_state *row, struct job *job)
{
    if (territory_has_fence(txn, row->row.prefix))
        return job_fail(job, SEQ_WOULD_REPEAT,
                        "the rules send %s to backend %s, but its sequence is in another backend; "
                        "give every server the same rules, and run micro-seq move",
                        job->ask.prefix ? job->ask.prefix : row->row.prefix, txn_backend_name(txn));
    if (!row->live && job_writes(job) && !job->rule.allow_overlap &&
        may_meet_arrival(txn, row->row.prefix))
        return job_fail(job, SEQ_WOULD_REPEAT,
                        "%s may print the codes of a sequence that has yet to be moved to backend "
                        "%s; run micro-seq move",
                        row->row.prefix, txn_backend_name(txn));
    if (row->live || !job_writes(job) || admits(txn, row->row.prefix))
        return true;
    return job_fail(job, SEQ_WOULD_REPEAT,
                    json_flag_at(territory_of(txn), "proven")
                        ? "the rules send %s to backend %s, but other rules have been in force, "
                          "and another backend may have drawn it; give every server the same "
                          "rules, and run micro-seq move once all backends are up"
                        : "the rules send %s to backend %s, but another backend is down, held or "
                          "missing from the file, and may have drawn it; this passes once all are "
                          "up, or else run micro-seq move",
                    job->ask.prefix, txn_backend_name(txn));
}
