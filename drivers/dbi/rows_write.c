/* Inserting and updating rows of mdm_sequence. */
#include "dbi/column.h"
#include "dbi/rows.h"
#include "dbi/statement.h"

/* Appends `time`, or the present if that is NULL. */
static void add_time(struct seq_store *store, const char *time)
{
    if (!time && store->now)
        sql_add(store, "$s", store->now);
    else
        sql_add(store, "$t", time ? time : store->began_at);
}

enum seq_outcome store_rows_insert(struct seq_store *store, const struct seq_row *rows,
                                   size_t count, struct seq_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const struct seq_row *row = &rows[i];
        sql_add(store, !starts_chunk(store, i)
                           ? ", "
                           : "INSERT INTO mdm_sequence (prefix, seq_name, sequence, "
                             "code_length, sort, remark, version, create_by, update_by, "
                             "update_time, deleted, create_time) VALUES ");
        sql_add(store, "($t, $t, $n, $n, $n, $t, $n, $t, $t, $t, '0', ", row->prefix, row->seq_name,
                row->sequence, row->code_length, row->sort, row->remark, row->version,
                row->create_by, row->update_by, row->update_time);
        add_time(store, row->create_time);
        sql_add(store, ")");
        if (ends_chunk(store, i, count))
            TRY(sql_hold(store, error));
    }
    return SEQ_DONE;
}

static void add_edit(struct seq_store *store, const struct seq_row *row)
{
    sql_add(store, ", prefix = $t, seq_name = $t, code_length = $n, sort = $n, remark = $t",
            row->prefix, row->seq_name, row->code_length, row->sort, row->remark);
    /*
     * Our unique index needs a different mark on each deleted row. The original's column is short.
     */
    if (row->deleted)
        sql_add(store, ", deleted = $s", store->adopted ? "'1'" : "id");
}

/* What an update writes even to a row that it does not edit. */
struct change {
    int64_t id;
    int64_t sequence;
    int64_t version;
    int64_t read_version;
    const char *update_by;
};

static void add_update(struct seq_store *store, const struct seq_row_update *updates, size_t count)
{
    g_autofree struct change *changes = g_new(struct change, count);
    for (size_t i = 0; i < count; i++) {
        const struct seq_row *row = updates[i].row;
        changes[i] = (struct change){row->id, row->sequence, row->version, updates[i].read_version,
                                     row->update_by};
    }
    struct column ids = MEMBERS(changes, id, count);
    sql_add(store, "UPDATE mdm_sequence SET update_time = ");
    add_time(store, NULL);
    sql_add(store, ", sequence = ");
    add_choice(store, ids, MEMBERS(changes, sequence, count));
    sql_add(store, ", version = ");
    add_choice(store, ids, MEMBERS(changes, version, count));
    sql_add(store, ", update_by = ");
    add_choice(store, ids, MEMBERS(changes, update_by, count));
    if (updates->edited)
        add_edit(store, updates->row);
    sql_add(store, " WHERE ");
    add_one_of(store, "id", ids);
    sql_add(store, " AND " LIVE " AND COALESCE(version, 0) = ");
    add_choice(store, ids, MEMBERS(changes, read_version, count));
    store->recurs = !updates->edited;
}

enum seq_outcome store_rows_update(struct seq_store *store, const struct seq_row_update *updates,
                                   size_t count, size_t *written, struct seq_error *error)
{
    *written = 0;
    for (size_t done = 0, part; done < count; done += part) {
        for (part = 1; part < store->dialect->chunk && done + part < count; part++)
            if (updates[done].edited || updates[done + part].edited ||
                updates[done + part].row->id <= updates[done + part - 1].row->id)
                break;
        add_update(store, updates + done, part);
        TRY(sql_hold_guarded(store, (int64_t)part, error));
        *written += part;
    }
    return SEQ_DONE;
}
