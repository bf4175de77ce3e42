#include "sequence/merge.h"

#include "overlap/register.h"

void merge_ask(struct txn *txn, const char *prefix)
{
    row_ask(txn, prefix);
    register_ask(txn, prefix);
}

static void keep_width(struct txn *txn, struct row_state *row, const struct seq_row *printer)
{
    if (details_add_width(&txn->arena, row_details(txn, row),
                          (struct former_width){printer->code_length, printer->sequence}))
        details_save(txn, row->row.prefix);
}

static void take_columns(struct txn *txn, struct row_state *row, const struct seq_row *given)
{
    txn_change(txn, row);
    row->outcome.edited = true;
    row->row.code_length = given->code_length;
    row->row.seq_name = given->seq_name;
    row->row.remark = given->remark;
    row->row.sort = given->sort;
    row->row.update_by = given->update_by;
    row->row.version = MAX(row->row.version, MIN(given->version, txn->traits.max_version));
}

enum merge_result merge_row(struct txn *txn, const struct seq_row *given, bool is_newer)
{
    struct row_state *row = txn_row(txn, given->prefix);
    if (!row->live) {
        row->row = *given;
        row->row.version = is_newer ? MIN(given->version, txn->traits.max_version) : 0;
        txn_change(txn, row);
        register_prefix(txn, given->prefix);
        return MERGE_CREATED;
    }

    if (given->code_length != row->row.code_length)
        keep_width(txn, row, is_newer ? &row->row : given);
    bool rises = given->sequence > row->row.sequence;
    if (rises) {
        row->row.sequence = given->sequence;
        txn_change(txn, row);
    }
    if (is_newer)
        take_columns(txn, row, given);
    return rises ? MERGE_RAISED : MERGE_KEPT;
}

bool merge_details(struct txn *txn, const char *prefix, const char *json, struct seq_error *error)
{
    json_auto_t *object = json_object_from(json);
    struct details given;
    if (!details_from_json(&txn->arena, object, &given, error))
        return false;
    details_merge(&txn->arena, details_of(txn, prefix), &given);
    details_save(txn, prefix);
    return true;
}
