/* What `micro-seq recover` does to one backend. Blocks, on the command's own thread. */
#ifndef SEQ_ENGINE_GUARDS_RECOVER_H
#define SEQ_ENGINE_GUARDS_RECOVER_H

#include "engine/engine.h"

struct recover_order {
    int64_t margin; /* or ABSENT */
    bool dry_run;
    bool forget;
};

/* Starts zeroed. Free `missing_witnesses` with g_free(). */
struct recover_report {
    bool created;
    bool was_held;
    bool lacks_marks;
    bool predates_witnesses; /* the database is a copy from before any had seen it */
    char *missing_witnesses; /* the names of those that have not added their marks, or NULL */
    bool demands_margin;     /* for one of those three; it has then not finished */
    int64_t raised;
    int64_t widened; /* by the margin */
    int64_t forgotten;
};

/* Opens the connection, and leaves it to the caller to close. */
enum seq_outcome recover_backend(struct engine *engine, struct connection *connection,
                                 const struct recover_order *order, struct recover_report *report);

#endif
