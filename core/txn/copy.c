#include "txn/copy.h"

static void keep(struct arena *arena, const char **const *texts)
{
    for (; *texts; texts++)
        **texts = arena_strdup(arena, **texts);
}

struct seq_row copy_row(struct arena *arena, const struct seq_row *row)
{
    struct seq_row copy = *row;
    copy.prefix = row->prefix ? row->prefix : "";
    keep(arena, (const char **[]){&copy.prefix, &copy.seq_name, &copy.remark, &copy.create_time,
                                  &copy.create_by, &copy.update_time, &copy.update_by, NULL});
    return copy;
}

struct seq_key copy_key(struct arena *arena, const struct seq_key *key)
{
    struct seq_key copy = *key;
    keep(arena, (const char **[]){&copy.scope, &copy.key, &copy.prefix, &copy.head, &copy.tail,
                                  &copy.by, NULL});
    return copy;
}

struct seq_entry *copy_entry(struct arena *arena, const struct seq_entry *entry)
{
    struct seq_entry *copy = arena_new(arena, struct seq_entry, 1);
    *copy = *entry;
    keep(arena, (const char **[]){&copy->kind, &copy->prefix, &copy->first_code, &copy->last_code,
                                  &copy->key, &copy->by, &copy->reason, &copy->time, &copy->date,
                                  &copy->ref, &copy->hash, NULL});
    return copy;
}

struct code_form receipt_form(struct arena *arena, const struct seq_key *key)
{
    return code_form_copy(arena, &(struct code_form){key->head, key->tail, key->width,
                                                     code_counter_of(arena, key->prefix)});
}
