/* What the backends of a service have in common. */
#ifndef SEQ_BACKEND_COMMONS_H
#define SEQ_BACKEND_COMMONS_H

#include "base/histogram.h"
#include "txn/connection.h"
#include "txn/job.h"

struct backend;
struct router;

/* Where answered jobs go. `deliver` runs on the backend's threads, and takes the jobs. */
struct outlet {
    void (*deliver)(void *context, struct jobs *jobs);
    void *context;
};

/* What all backends of a service share. It must outlive them. */
struct backend_commons {
    const struct config *config;
    struct backend **backends; /* each is set before the next one starts */
    struct router *router;     /* NULL if there is only one backend, or nothing is written */
    enum open_mode mode;       /* the most that a writer may do as it connects */
    /* A server can leave work to its next start. A command or a library must finish it. */
    bool is_server;
    struct outlet outlet;
};

extern const int64_t group_size_bounds[HISTOGRAM_BOUNDS];

#endif
