/* Carrying over the text file in which release 1.1 kept a witness. */
#ifndef SEQ_WITNESS_CONVERT_H
#define SEQ_WITNESS_CONVERT_H

#include "witness/store.h"

/*
 * As witness_open(), but first turns such a file into a witness of today, with the same id. The old
 * file stays beside it as NAME.1.1.
 */
enum seq_outcome witness_open_converting(struct witness *witness, enum open_mode mode,
                                         struct seq_error *error);

#endif
