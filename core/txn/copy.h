/* Keeping what a driver only lends: each copy has its strings in `arena`. */
#ifndef SEQ_TXN_COPY_H
#define SEQ_TXN_COPY_H

#include "base/arena.h"
#include "code/code.h"

#include <micro-seq/driver.h>

/* The original's table allows a null prefix, which becomes "". */
struct seq_row copy_row(struct arena *arena, const struct seq_row *row);
struct seq_key copy_key(struct arena *arena, const struct seq_key *key);
struct seq_entry *copy_entry(struct arena *arena, const struct seq_entry *entry);

/* The form that a receipt's codes were printed in, with all that it points to in `arena`. */
struct code_form receipt_form(struct arena *arena, const struct seq_key *key);

#endif
