/* The table of operations, from which a plugin makes its routes, commands and help. All static. */
#ifndef MICRO_SEQ_OPERATION_H
#define MICRO_SEQ_OPERATION_H

#include <micro-seq/value.h>

#include <stdbool.h>

/*
 * Describes a parameter or a part of a result. A parameter of kind SEQ_RECORD is a map of text,
 * submitted as one "name.member" parameter for each member. If it has `members`, a value may also
 * be the list that they describe, submitted as JSON text; in a result, such a map holds both kinds.
 */
struct seq_field {
    const char *name; /* NULL for a whole result or a list's item */
    const char *help;
    enum seq_kind kind;
    bool nullable; /* a parameter then also takes "none", which removes a setting */
    /*
     * A record's members, or the one item that a list repeats. Ends with NULL. A map has none, or
     * one without a name.
     */
    const struct seq_field *const *members;
    const char *title; /* a name for a record's type, such as "Sequence"; or NULL */
};

enum seq_op_flag {
    SEQ_OP_WRITES = 1 << 0,
    /* Draws take effect in the order submitted. Anything else may overtake or be overtaken. */
    SEQ_OP_DRAWS = 1 << 1,
    /* The Java module's pages add their paging state, or a whole record: drop that surplus. */
    SEQ_OP_LENIENT = 1 << 2,
    /* The result is one stretch of a table: call again with `after`, the last record's id. */
    SEQ_OP_CONTINUES = 1 << 3,
};

struct seq_op {
    const char *name;
    const char *summary;
    const char *route;   /* under /micro-seq, or NULL */
    const char *command; /* or NULL. Of two that share one, take the first that knows the options */
    unsigned flags;
    const struct seq_field *const *params; /* ends with NULL */
    size_t arguments;                      /* how many of them a command takes by position */
    const struct seq_field *result;
};

#endif
