/*
 * Merging a sequence that another source knows into the working copy: a line of an import, or a
 * witness's mark. Nothing is ever lowered. Pure.
 */
#ifndef SEQ_SEQUENCE_MERGE_H
#define SEQ_SEQUENCE_MERGE_H

#include "txn/row.h"

/* Asks for all that merging this prefix needs. */
void merge_ask(struct txn *txn, const char *prefix);

enum merge_result {
    MERGE_KEPT,
    MERGE_RAISED,
    MERGE_CREATED,
};

/*
 * Creates the row or raises its counter. It takes the width and the other columns of `given` only
 * if that `is_newer`, and remembers whichever width it does not keep.
 */
enum merge_result merge_row(struct txn *txn, const struct seq_row *given, bool is_newer);

/* False if `json` is not as details_to_json() writes it. */
bool merge_details(struct txn *txn, const char *prefix, const char *json, struct seq_error *error);

#endif
