#include "engine/guards/database_state.h"

struct meta_state *database_state_ask(struct sheet *sheet)
{
    return sheet_meta(sheet, "database", "state");
}

struct database_state *database_state(struct sheet *sheet)
{
    if (sheet->database)
        return sheet->database;
    json_auto_t *json = json_object_from(database_state_ask(sheet)->meta.value);
    sheet->database = arena_new(&sheet->arena, struct database_state, 1);
    *sheet->database = (struct database_state){
        .identity = json_text_at(&sheet->arena, json, "identity"),
        .hold = json_text_at(&sheet->arena, json, "hold"),
        .recoveries = json_number_at(json, "recoveries"),
        .cache_epoch = json_number_at(json, "cacheEpoch"),
        .excludes_1_0 = json_flag_at(json, "newReadersOnly"),
    };
    if (database_state_ask(sheet)->meta.value && !sheet->database->identity &&
        !json_object_get(json, "cacheEpoch"))
        sheet_note_damage(sheet, database_state_ask(sheet));
    return sheet->database;
}

bool database_is_held(struct sheet *sheet)
{
    return database_state(sheet)->hold != NULL;
}

void database_state_save(struct sheet *sheet)
{
    const struct database_state *state = database_state(sheet);
    json_t *json = json_pack("{ss* ss* sI sI sb}", "identity", state->identity, "hold", state->hold,
                             "recoveries", (json_int_t)state->recoveries, "cacheEpoch",
                             (json_int_t)state->cache_epoch, "newReadersOnly", state->excludes_1_0);
    sheet_put_meta(sheet, database_state_ask(sheet), json_take_text(&sheet->arena, json));
}

void database_exclude_1_0(struct sheet *sheet)
{
    if (database_state(sheet)->excludes_1_0 || !has_schema_2(&sheet->traits))
        return;
    sheet->database->excludes_1_0 = sheet->excludes_1_0 = true;
    database_state_save(sheet);
}

void database_drop_caches(struct sheet *sheet)
{
    database_state(sheet)->cache_epoch++;
    database_state_save(sheet);
}

struct meta_state *database_unmarked_import(struct sheet *sheet)
{
    return sheet_meta(sheet, "database", "import");
}
