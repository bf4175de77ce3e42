/* Copying results into single blocks, which the program releases with one free(). */
#ifndef SEQ_API_PACK_H
#define SEQ_API_PACK_H

#include <micro-seq/value.h>

struct seq_value *pack_value(const struct seq_value *value);

/* The texts of a list, then NULL. */
char **pack_texts(const struct seq_value *list);

#endif
