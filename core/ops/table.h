/* The operations: their parameters, who may use them, and what they ask of a backend. Static. */
#ifndef SEQ_OPS_TABLE_H
#define SEQ_OPS_TABLE_H

#include "ops/field.h"
#include "txn/job.h"

/* How an operation says which row it means. */
enum naming {
    BY_NOTHING,
    BY_PREFIX, /* or by series; or by id, where it has that parameter */
    BY_PREFIX_OR_CODE,
    BY_ID,
    BY_EITHER, /* by prefix or id, on a route of the original's, whose forms send empty fields */
};

struct backends;

struct op {
    struct seq_op descriptor;    /* first, so that the two convert */
    const struct action *action; /* NULL if it is answered without a backend */
    enum naming naming;
    unsigned roles;           /* a bit for each that may use it */
    unsigned roles_when_open; /* further ones that may, with open=true */
    bool prints_no_code;

    /* Checks what no single parameter can tell, and fills in defaults. May be NULL. */
    bool (*check)(struct job *job);
    /* Turns the answer of a job that succeeded into a value of the `result`, in the job's arena. */
    struct seq_value (*render)(const struct backends *backends, const struct seq_field *result,
                               struct job *job);
};

/* All of them, then NULL. */
const struct seq_op *const *op_list(void);
size_t op_count(void);

static inline const struct op *op_of(const struct seq_op *descriptor)
{
    return (const struct op *)descriptor;
}

size_t op_index(const struct op *op);

/* NULL if there is none. */
const struct seq_op *op_named(const char *name);

#endif
