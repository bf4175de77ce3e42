/* The operations: their parameters, who may use them, and what they ask of a backend. Static. */
#ifndef SEQ_OPS_TABLE_H
#define SEQ_OPS_TABLE_H

#include "engine/job.h"
#include "ops/field.h"

/* How an operation says which row it means. */
enum naming {
    BY_NOTHING, /* any `prefix` is a filter */
    BY_PREFIX,  /* or by series */
    BY_ID,
    BY_EITHER,
};

struct service;

struct op {
    struct seq_op face; /* first, so that the two convert */
    enum job_kind kind;
    enum naming naming;
    unsigned roles; /* a bit for each that may use it */
    bool local;     /* answered without a backend */
    struct seq_value (*render)(struct service *service, size_t backend, struct job *job);
};

enum {
    OP_COUNT = 15
};

/* Ends with NULL. */
extern const struct seq_op *const op_table[OP_COUNT + 1];

static inline const struct op *op_of(const struct seq_op *face)
{
    return (const struct op *)face;
}

size_t op_index(const struct op *op);

/* NULL if there is none. */
const struct seq_op *op_named(const char *name);

#endif
