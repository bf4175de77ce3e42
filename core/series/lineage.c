#include "series/lineage.h"

static const void *parse_lineage(struct arena *arena, const char *text)
{
    json_auto_t *json = json_object_from(text);
    struct lineage lineage = {.signature = json_text_at(arena, json, "signature"),
                              .epoch = json_text_at(arena, json, "epoch"),
                              .is_mixed = json_flag_at(json, "mixed"),
                              .legacy_key_scope = json_text_at(arena, json, "legacyKeyScope")};
    return arena_copy(arena, &lineage);
}

struct lineage *lineage_of(struct txn *txn, const struct member *member)
{
    struct meta_state *meta = txn_meta(txn, META_LINEAGE, member->lineage);
    if (meta->parsed)
        return meta->parsed;
    struct lineage lineage = *(const struct lineage *)txn_parse(txn, meta, parse_lineage);
    lineage.meta = meta;
    return meta->parsed = arena_copy(&txn->arena, &lineage);
}

void lineage_save(struct txn *txn, const struct lineage *lineage)
{
    json_t *json =
        json_pack("{ss* ss* sb ss*}", "signature", lineage->signature, "epoch", lineage->epoch,
                  "mixed", lineage->is_mixed, "legacyKeyScope", lineage->legacy_key_scope);
    txn_put_meta(txn, lineage->meta, json_take_text(&txn->arena, json));
}

bool lineage_has_changed(const struct lineage *lineage, const struct member *member)
{
    return g_strcmp0(lineage->signature, member->signature) != 0;
}
