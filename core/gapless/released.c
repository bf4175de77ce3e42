#include "gapless/released.h"

#include "base/fields.h"
#include "txn/details.h"
#include "txn/spans.h"

void released_ask(struct txn *txn, const char *prefix)
{
    txn_ask_meta(txn, META_RELEASED, prefix);
}

static GArray *parse(struct txn *txn, const struct meta_state *meta)
{
    GArray *spans = txn_keep(txn, NULL, spans_new(), (GDestroyNotify)g_array_unref);
    struct field_reader reader = {.next = meta->meta.value ? meta->meta.value : "",
                                  .arena = &txn->arena};
    while (*reader.next && !reader.is_malformed) {
        struct span span = {.first = fields_take_number(&reader)};
        span.last = fields_take_number(&reader);
        g_array_append_val(spans, span);
    }
    if (reader.is_malformed)
        txn_fault_damaged(txn, meta);
    return spans;
}

GArray *released_of(struct txn *txn, const char *prefix)
{
    struct meta_state *meta = txn_meta(txn, META_RELEASED, prefix);
    int64_t given_up = details_of(txn, prefix)->reuse_above;
    if (!meta->parsed)
        meta->parsed = parse(txn, meta);
    if (given_up > 0)
        spans_remove(meta->parsed, 1, MIN(given_up, INT64_MAX - 1));
    return meta->parsed;
}

void released_save(struct txn *txn, const char *prefix)
{
    const GArray *spans = released_of(txn, prefix);
    g_autoptr(GString) fields = g_string_new(NULL);
    for (guint i = 0; i < spans->len; i++) {
        fields_add_number(fields, span_at(spans, i).first);
        fields_add_number(fields, span_at(spans, i).last);
    }
    txn_put_meta(txn, txn_meta(txn, META_RELEASED, prefix),
                 spans->len > 0 ? arena_strdup(&txn->arena, fields->str) : NULL);
}

void released_remove(struct txn *txn, const char *prefix, int64_t first, int64_t last)
{
    if (spans_count(released_of(txn, prefix), first, last) == 0)
        return;
    spans_remove(released_of(txn, prefix), first, last);
    released_save(txn, prefix);
}

void released_give_up(struct txn *txn, const char *prefix, int64_t last)
{
    struct details *details = details_of(txn, prefix);
    if (!details->gapless || last <= details->reuse_above)
        return;
    details->reuse_above = last;
    details_save(txn, prefix);
}

int64_t released_start(struct txn *txn, const char *prefix, int64_t reached, int64_t count)
{
    const GArray *spans = released_of(txn, prefix);
    for (guint i = 0; i < spans->len; i++) {
        struct span span = span_at(spans, i);
        if (span.last <= reached && (span.last - span.first + 1 >= count || span.last == reached))
            return span.first - 1;
    }
    return reached;
}
