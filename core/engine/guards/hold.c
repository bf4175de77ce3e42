#include "engine/guards/hold.h"

#include "engine/guards/database_state.h"
#include "engine/guards/standing.h"

json_t *witnesses_other_than(const GPtrArray *records, const char *own_id)
{
    json_t *others = json_object();
    for (guint i = 0; i < records->len; i++) {
        const struct seq_meta *record = &((const struct meta_state *)records->pdata[i])->meta;
        json_auto_t *value = json_object_from(record->value);
        if (g_strcmp0(record->name, own_id) != 0)
            json_object_set(others, record->name, json_object_get(value, "name"));
    }
    return others;
}

bool witness_has_added(const char *record, const char *hold)
{
    json_auto_t *json = json_object_from(record);
    return hold && g_strcmp0(json_string_value(json_object_get(json, "added")), hold) == 0;
}

void hold_for(struct sheet *sheet, json_t *witnesses)
{
    struct database_state *state = database_state(sheet);
    if (!state->hold) {
        g_autofree char *name = g_uuid_string_random();
        state->hold = arena_strdup(&sheet->arena, name);
        database_state_save(sheet);
    }

    const char *id = NULL;
    json_t *name = NULL;
    json_object_foreach (witnesses, id, name) {
        struct meta_state *record = sheet_meta(sheet, META_WITNESS, id);
        if (!record->meta.value)
            sheet_put_meta(sheet, record,
                           json_take_text(&sheet->arena, json_pack("{sO}", "name", name)));
    }
}

void hold_after_loss(struct sheet *sheet, const struct witnessed *seen, json_t *others)
{
    struct database_state *state = database_state(sheet);
    if (state->recoveries > seen->recoveries) /* `recover` has been through this loss */
        return;
    json_auto_t *remembered = json_object_from(seen->others);
    json_object_update_missing(others, remembered);
    if (json_object_size(others) == 0)
        return;
    /* A hold that came back with the backup is an old one, to which others have long added. */
    if (state->recoveries < seen->recoveries)
        state->hold = NULL;
    state->recoveries = seen->recoveries;
    hold_for(sheet, others);
}
