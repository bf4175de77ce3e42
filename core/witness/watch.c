#include "witness/watch.h"

#include "base/error.h"
#include "base/fields.h"
#include "base/text.h"

#define META_WATCH "watch"
#define META_PROGRESS "progress"

void progress_ask(struct txn *kept, int64_t number)
{
    txn_ask_meta(kept, META_PROGRESS, text_of_integer(number).text);
}

struct progress progress_of(struct txn *kept, int64_t number, struct arena *arena)
{
    const char *value = txn_meta(kept, META_PROGRESS, text_of_integer(number).text)->meta.value;
    struct progress progress = {0};
    if (!value)
        return progress;
    struct field_reader reader = {.next = value, .arena = arena};
    int64_t *const numbers[] = {&progress.confirmed, &progress.prepared, &progress.dropped};
    const char **const texts[] = {&progress.id,          &progress.cursor, &progress.next_cursor,
                                  &progress.bulk_change, &progress.hold,   &progress.batch};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = fields_take_number(&reader);
    progress.usage = (enum usage)fields_take_number(&reader);
    progress.coverage = (enum coverage)fields_take_number(&reader);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = fields_take(&reader);
    if (reader.is_malformed)
        txn_fault(kept, "its count of commits is damaged");
    return progress;
}

void progress_save(struct txn *kept, int64_t number, const struct progress *progress)
{
    const int64_t numbers[] = {progress->confirmed, progress->prepared, progress->dropped,
                               progress->usage, progress->coverage};
    const char *const texts[] = {progress->id,          progress->cursor, progress->next_cursor,
                                 progress->bulk_change, progress->hold,   progress->batch};
    g_autoptr(GString) fields = g_string_sized_new(500);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        fields_add_number(fields, numbers[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        fields_add(fields, texts[i]);
    struct meta_state *state = txn_meta(kept, META_PROGRESS, text_of_integer(number).text);
    if (g_strcmp0(state->meta.value, fields->str) != 0)
        txn_put_meta(kept, state, arena_strdup(&kept->arena, fields->str));
}

struct reading {
    struct arena *arena;
    GPtrArray *watches;
};

static struct watch *parse_watch(struct txn *kept, const struct seq_meta *meta, struct arena *arena)
{
    json_auto_t *json = json_object_from(meta->value);
    struct watch *watch = arena_new(arena, struct watch, 1);
    text_to_integer(meta->name, &watch->number);
    watch->identity = json_text_at(arena, json, "identity");
    watch->address = json_text_at(arena, json, "address");
    watch->backend = json_text_at(arena, json, "backend");
    watch->share = json_text_at(arena, json, "share");
    watch->reshares = json_number_at(json, "reshares");
    watch->lines = lines_from_json(arena, json_object_get(json, "lines"));
    watch->compared = json_text_at(arena, json, "compared");
    watch->heard = json_text_at(arena, json, "heard");
    watch->fingerprint = json_text_at(arena, json, "fingerprint");
    watch->roster = json_text_at(arena, json, "roster");
    if (!watch->identity || !watch->address || !watch->backend || watch->lines.count == 0)
        txn_fault(kept, "its record of a database is damaged");
    return watch;
}

static enum seq_outcome read_all(struct txn *kept, void *context)
{
    const struct reading *reading = context;
    GPtrArray *metas = NULL;
    TRY(txn_list_metas(kept, &(struct seq_meta_filter){.kind = META_WATCH, .limit = INT32_MAX},
                       &metas));
    for (guint i = 0; i < metas->len; i++) {
        struct watch *watch = parse_watch(kept, metas->pdata[i], reading->arena);
        g_ptr_array_add(reading->watches, watch);
        progress_ask(kept, watch->number);
    }
    TRY(txn_search(kept));
    for (guint i = 0; i < reading->watches->len; i++) {
        struct watch *watch = reading->watches->pdata[i];
        watch->progress = progress_of(kept, watch->number, reading->arena);
        if (!watch->progress.id)
            txn_fault(kept, "its count of commits is missing");
    }
    return SEQ_DONE;
}

enum seq_outcome watches_read(struct txn *txn, struct witness *witness, GPtrArray **watches)
{
    *watches = txn_new_array(txn);
    if (!witness || !witness_is_open(witness))
        return SEQ_DONE;
    return witness_read(witness, read_all, &(struct reading){&txn->arena, *watches},
                        &txn->connection->error);
}

enum seq_outcome watch_save(struct txn *kept, const struct watch *watch, bool is_new)
{
    struct meta_state *state = txn_ask_meta(kept, META_WATCH, text_of_integer(watch->number).text);
    progress_ask(kept, watch->number);
    TRY(txn_search(kept));
    if (is_new && state->meta.value) {
        error_set(&kept->connection->error, "another process has just added a database to it");
        return SEQ_CONFLICT;
    }
    /* clang-format off */
    json_t *json = json_pack("{ss ss ss ss* sI so ss* ss* ss* ss*}",
                             "identity", watch->identity,
                             "address", watch->address,
                             "backend", watch->backend,
                             "share", watch->share,
                             "reshares", (json_int_t)watch->reshares,
                             "lines", lines_to_json(watch->lines),
                             "compared", watch->compared,
                             "heard", watch->heard,
                             "fingerprint", watch->fingerprint,
                             "roster", watch->roster);
    /* clang-format on */
    txn_put_meta(kept, state, json_take_text(&kept->arena, json));
    if (is_new)
        progress_save(kept, watch->number, &watch->progress);
    return SEQ_DONE;
}

int64_t watch_count(const struct txn *txn, const struct watch *watch)
{
    const struct roster_member *member = roster_find(txn, watch->progress.id);
    return member ? member->meta->meta.read_version : 0;
}

int64_t watches_next_number(const GPtrArray *watches)
{
    int64_t last = 0;
    for (guint i = 0; i < watches->len; i++)
        last = MAX(last, ((const struct watch *)watches->pdata[i])->number);
    return last + 1;
}
