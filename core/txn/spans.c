#include "txn/spans.h"

#include <string.h>

static int compare_spans(const void *one, const void *other)
{
    int64_t a = ((const struct span *)one)->first;
    int64_t b = ((const struct span *)other)->first;
    return (a > b) - (a < b);
}

GArray *spans_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct span));
}

static GArray *normalise(GArray *spans)
{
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

GArray *spans_of(const GPtrArray *entries, const char *kind, const char *other_kind)
{
    GArray *spans = spans_new();
    for (guint i = 0; i < entries->len; i++) {
        const struct seq_entry *entry = entries->pdata[i];
        struct span span = {entry->first, entry->last};
        if (strcmp(entry->kind, kind) == 0 || g_strcmp0(entry->kind, other_kind) == 0)
            g_array_append_val(spans, span);
    }
    return normalise(spans);
}

void spans_add(GArray *spans, int64_t first, int64_t last)
{
    normalise(g_array_append_vals(spans, &(struct span){first, last}, 1));
}

void spans_remove(GArray *spans, int64_t first, int64_t last)
{
    for (guint i = spans->len; i-- > 0;) {
        struct span span = span_at(spans, i);
        if (span.first > last || span.last < first)
            continue;
        g_array_remove_index(spans, i);
        if (span.last > last)
            g_array_insert_vals(spans, i, &(struct span){last + 1, span.last}, 1);
        if (span.first < first)
            g_array_insert_vals(spans, i, &(struct span){span.first, first - 1}, 1);
    }
}

GArray *spans_gaps(const GArray *spans, int64_t first, int64_t last)
{
    GArray *gaps = spans_new();
    int64_t done = first - 1;
    for (guint i = 0; i < spans->len && span_at(spans, i).first <= last; i++) {
        if (span_at(spans, i).first - 1 > done)
            g_array_append_vals(gaps, &(struct span){done + 1, span_at(spans, i).first - 1}, 1);
        done = MAX(done, span_at(spans, i).last);
    }
    return done < last ? g_array_append_vals(gaps, &(struct span){done + 1, last}, 1) : gaps;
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
