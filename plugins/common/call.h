/* Passing a session's commands to the core, so that they take effect in order. Loop thread. */
#ifndef SEQ_COMMON_CALL_H
#define SEQ_COMMON_CALL_H

#include "common/session.h"

/* What a command asks of the core. A fallback's parameter names must be static. */
struct request {
    const struct seq_op *op;
    const struct seq_param *params;
    size_t count;
};

/*
 * Returns as a protocol's `run`. A request that is no draw may have a `fallback`, which runs in its
 * place if the token is forbidden it. Both are borrowed for the call.
 */
bool call_submit(struct session *session, const struct request *request,
                 const struct request *fallback, int style);

#endif
