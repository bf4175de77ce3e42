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
    return witness_commits(engine->witness, engine->standing.number).confirmed;
}

bool standing_lacks_unconfirmed(struct engine *engine, int64_t database, int64_t commits)
{
    int64_t intended = witness_commits(engine->witness, database).intended;
    return (intended == engine->standing.failed_commit ? intended - 1 : intended) > commits;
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
    if (!own)
        return !witness_is_up(witness);
    return own->meta.version >= MAX(expected, 1) &&
           !standing_lacks_unconfirmed(loader->engine, standing->number, own->meta.version);
}

bool standing_finds_suspect(struct loader *loader)
{
    const struct sheet *sheet = &loader->sheet;
    struct standing *standing = &loader->engine->standing;
    for (guint i = 0; has_schema_2(&sheet->traits) && i < sheet->rows->len; i++) {
        const struct row_state *row = sheet->rows->pdata[i];
        if (!row->outcome.went_back || !row->history.below_mark)
            continue;
        if (g_strcmp0(standing->suspect, row->stored.prefix) == 0 &&
            standing->suspect_mark == row->history.floor)
            return false;
        g_free(standing->suspect);
        standing->suspect = g_strdup(row->stored.prefix);
        standing->suspect_mark = row->history.floor;
        return true;
    }
    return false;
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
