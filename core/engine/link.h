/* One connection to a backend. One thread at a time. */
#ifndef SEQ_ENGINE_LINK_H
#define SEQ_ENGINE_LINK_H

#include "config/config.h"

struct link {
    const struct backend_config *config;
    const struct seq_driver *driver;
    struct seq_store *store; /* NULL while closed */
    struct seq_traits traits;
    struct seq_error error; /* why the last call failed */
};

/* Returns from the calling function unless `call` gives SEQ_DONE. */
#define TRY(call)                           \
    do {                                    \
        enum seq_outcome outcome_ = (call); \
        if (outcome_ != SEQ_DONE)           \
            return outcome_;                \
    } while (0)

/* A closed link. */
void link_init(struct link *link, const struct backend_config *config);

/* A link is fit for use after both. Only the second can be interrupted. */
enum seq_outcome link_open(struct link *link);
enum seq_outcome link_inspect(struct link *link);

/* Accepts a closed link. */
void link_close(struct link *link);

/* Ends the transaction, keeping `error`. Returns `outcome`, or SEQ_LOST if it cannot be ended. */
enum seq_outcome link_rollback(struct link *link, enum seq_outcome outcome);

#endif
