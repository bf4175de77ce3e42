#include "engine/guards/standing.h"

#include "engine/guards/database_state.h"

static struct meta_state *own_record(struct loader *loader)
{
    const struct standing *standing = &loader->engine->standing;
    return standing->number > 0 && standing->witness_id
               ? sheet_meta(&loader->sheet, META_WITNESS, standing->witness_id)
               : NULL;
}

/* What a program without a witness writes when it must write something. */
static struct meta_state *probe_record(struct sheet *sheet)
{
    return sheet_meta(sheet, "database", "probe");
}

int64_t standing_ask(struct loader *loader, bool must_write)
{
    struct engine *engine = loader->engine;
    database_state_ask(&loader->sheet);
    if (!own_record(loader) && must_write)
        probe_record(&loader->sheet);
    witness_follow(engine->witness);
    return witness_commits(engine->witness, engine->standing.number);
}

bool standing_holds(struct loader *loader, int64_t expected)
{
    struct sheet *sheet = &loader->sheet;
    struct witness *witness = loader->engine->witness;
    const struct standing *standing = &loader->engine->standing;
    if (!has_schema_2(&sheet->traits))
        return true;

    const struct seq_meta *state = &database_state_ask(sheet)->meta;
    if (!state->value || state->version != standing->state_version ||
        g_strcmp0(state->value, standing->state) != 0 ||
        g_strcmp0(witness_id(witness, &sheet->arena), standing->witness_id) != 0)
        return false;
    const struct meta_state *own = own_record(loader);
    return own ? own->meta.version >= MAX(expected, 1) : !witness_is_up(witness);
}

bool witness_has_added(const char *record, const char *hold)
{
    json_auto_t *json = json_object_from(record);
    return hold && g_strcmp0(json_string_value(json_object_get(json, "added")), hold) == 0;
}

int64_t standing_count_commit(struct loader *loader, bool must_write)
{
    struct sheet *sheet = &loader->sheet;
    struct meta_state *own = has_schema_2(&sheet->traits) ? own_record(loader) : NULL;
    if (own)
        sheet_put_meta(sheet, own, own->meta.value);
    else if (must_write)
        sheet_put_meta(sheet, probe_record(sheet), "");
    return own ? own->meta.version : 0;
}
