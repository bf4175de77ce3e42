/* The driver in memory: metas. */
#include "fake_store.h"

/* Whether the meta is there. Either way, `place` is where it belongs. */
static bool locate(const struct fake_table *table, const struct seq_meta *meta, size_t *place)
{
    *place = 0;
    for (size_t end = table->meta_count; *place < end;) {
        size_t middle = (*place + end) / 2;
        const struct seq_meta *other = &table->metas[middle];
        int order = strcmp(other->kind, meta->kind);
        order = order ? order : strcmp(other->name, meta->name);
        if (order == 0) {
            *place = middle;
            return true;
        }
        if (order < 0)
            *place = middle + 1;
        else
            end = middle;
    }
    return false;
}

const struct seq_meta *fake_meta(const struct fake_table *table, const struct seq_meta *wanted)
{
    size_t place = 0;
    return locate(table, wanted, &place) ? &table->metas[place] : NULL;
}

static bool passes(const struct seq_meta_filter *filter, const struct seq_meta *meta)
{
    int order = strcmp(meta->kind, filter->kind);
    if (order != 0)
        return order > 0 && filter->later_kinds;
    return (!filter->after || strcmp(meta->name, filter->after) > 0) &&
           (!filter->below || strcmp(meta->name, filter->below) < 0);
}

enum seq_outcome fake_metas_list(struct seq_store *store, const struct seq_meta_filter *filter,
                                 seq_meta_fn *found, void *context, struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_LIST, error));
    if (filter->below && filter->later_kinds)
        return fake_fail(error, SEQ_FAILED, "a filter has both `below` and `later_kinds`");
    int64_t left = filter->limit;
    for (size_t i = 0; i < store->view.meta_count; i++) {
        const struct seq_meta *meta = &store->view.metas[i];
        if (passes(filter, meta) && left-- > 0)
            found(context, meta);
    }
    return SEQ_DONE;
}

enum seq_outcome fake_metas_put(struct seq_store *store, const struct seq_meta *metas, size_t count,
                                struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_WRITE, error));
    struct fake_table *table = &store->view;
    for (size_t i = 0, place; i < count; i++) {
        const struct seq_meta *meta = &metas[i];
        if (strlen(meta->kind) > 16 || g_utf8_strlen(meta->name, -1) > 255)
            return fake_fail(error, SEQ_FAILED, "a meta's kind or name is too long");
        bool exists = locate(table, meta, &place);
        if (meta->read_version != (exists ? table->metas[place].version : 0))
            return fake_fail(error, SEQ_CONFLICT, "another transaction changed the meta first");

        struct seq_meta kept = {fake_intern(meta->kind), fake_intern(meta->name),
                                fake_intern(meta->value), meta->version, 0};
        if (exists)
            REMOVE_AT(table->metas, table->meta_count, place);
        if (meta->value)
            INSERT_AT(table->metas, table->meta_count, place, kept);
    }
    return fake_wrote(store);
}
