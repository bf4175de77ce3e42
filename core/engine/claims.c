#include "engine/claims.h"

#include "series/adopt.h"
#include "txn/state.h"

enum {
    STRETCH = 1000
};

/*
 * A JSON object: the `arrival` that was last dealt with, and the names of the file's `series` that
 * have claimed since.
 */
static struct meta_state *ask_record(struct txn *txn)
{
    return txn_ask_meta(txn, META_DATABASE, "claims");
}

struct claiming {
    const char *arrival;
    struct seq_window window;
    int64_t last_id;
    bool has_ended;
};

static json_t *record_for(struct txn *txn, const char *arrival)
{
    json_auto_t *stored = json_object_from(ask_record(txn)->meta.value);
    bool is_current =
        g_strcmp0(json_string_value(json_object_get(stored, "arrival")), arrival) == 0;
    json_t *record =
        is_current ? json_deep_copy(stored) : json_pack("{ss s{}}", "arrival", arrival, "series");
    for (size_t i = 0; i < txn->config->series_count; i++)
        json_object_set_new(json_object_get(record, "series"), txn->config->series[i].name,
                            json_true());
    return record;
}

static enum seq_outcome claim_stretch(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                      void *context)
{
    struct claiming *claiming = context;
    claiming->has_ended = true;
    if (state_of(txn)->hold.name || txn->database->is_foreign)
        return SEQ_DONE;
    TRY(DRIVER_CALL(txn->connection, rows_list,
                    &(struct seq_row_filter){.window = claiming->window}, txn_add_row, txn, NULL));
    claiming->has_ended = txn->rows->len < STRETCH;
    if (!claiming->has_ended)
        claiming->last_id = ((const struct row_state *)txn->rows->pdata[STRETCH - 1])->row.id;
    ask_record(txn);
    TRY(series_claim_rows(txn));
    if (claiming->has_ended)
        txn_put_meta(txn, ask_record(txn),
                     json_take_text(&txn->arena, record_for(txn, claiming->arrival)));
    return SEQ_DONE;
}

enum seq_outcome claims_catch_up(struct engine *engine)
{
    AUTO_TXN txn;
    txn_init(&txn, engine->database, &engine->connection);
    state_ask(&txn);
    ask_record(&txn);
    TRY(txn_search(&txn));
    struct claiming claiming = {.arrival = state_of(&txn)->arrival,
                                .window = {.ascending = true, .limit = STRETCH}};
    if (!claiming.arrival)
        return SEQ_DONE;
    json_auto_t *stored = json_object_from(ask_record(&txn)->meta.value);
    json_auto_t *wanted = record_for(&txn, claiming.arrival);
    for (claiming.has_ended = json_equal(stored, wanted); !claiming.has_ended;
         claiming.window.after = claiming.last_id)
        TRY(engine_transact(engine, &(struct work){.decide = claim_stretch, .context = &claiming}));
    return SEQ_DONE;
}
