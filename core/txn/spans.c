#include "txn/spans.h"

#include "txn/entry.h"

struct span {
    int64_t first;
    int64_t last;
};

static int compare_spans(const void *one, const void *other)
{
    int64_t a = ((const struct span *)one)->first;
    int64_t b = ((const struct span *)other)->first;
    return (a > b) - (a < b);
}

GArray *spans_of(const GPtrArray *entries, const char *kind, const char *other_kind)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(struct span));
    for (guint i = 0; i < entries->len; i++) {
        const struct seq_entry *entry = entries->pdata[i];
        struct span span = {entry->first, entry->last};
        if (entry_is(entry, kind) || (other_kind && entry_is(entry, other_kind)))
            g_array_append_val(spans, span);
    }
    g_array_sort(spans, compare_spans);

    struct span *each = (void *)spans->data;
    guint count = 0;
    for (guint i = 0; i < spans->len; i++) {
        if (count > 0 && each[i].first - 1 <= each[count - 1].last)
            each[count - 1].last = MAX(each[count - 1].last, each[i].last);
        else
            each[count++] = each[i];
    }
    return g_array_set_size(spans, count);
}

int64_t spans_count(const GArray *spans, int64_t first, int64_t last)
{
    int64_t count = 0;
    for (guint i = 0; i < spans->len; i++) {
        const struct span *span = &g_array_index(spans, struct span, i);
        if (span->first <= last && span->last >= first)
            count += MIN(span->last, last) - MAX(span->first, first) + 1;
    }
    return count;
}
