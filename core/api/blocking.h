/* A service whose calls are waited for, as SeqApi and the commands use it. Any thread. */
#ifndef SEQ_API_BLOCKING_H
#define SEQ_API_BLOCKING_H

#include "ops/service.h"

/* Must stay where it is while it is open. */
struct blocking {
    struct service *service;
};

/* As service_open(). */
void blocking_open(struct blocking *blocking, struct config *config, const char *caller,
                   enum open_mode mode);
void blocking_close(struct blocking *blocking);

/* On success the result is one block, to release with free(); else it is NULL. */
enum seq_status blocking_call(struct blocking *blocking, const struct seq_op *op,
                              const struct seq_param *params, size_t count,
                              struct seq_value **result, struct seq_error *error);

#endif
