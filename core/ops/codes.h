/* A long list of codes that is printed only as its client reads it. One thread at a time. */
#ifndef SEQ_OPS_CODES_H
#define SEQ_OPS_CODES_H

#include "txn/job.h"

/* Shorter lists are printed at once. */
enum {
    CODES_AT_ONCE = 256
};

struct seq_codes *codes_new(const struct answer *answer);

/* As a host's slots of the same names. */
const char *codes_next(struct seq_codes *codes);
size_t codes_measure(struct seq_codes *codes, const char **first);
void codes_free(struct seq_codes *codes);

#endif
