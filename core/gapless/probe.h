/*
 * Finding out how callers' transactions stand. A write transaction sees only its own snapshot, so
 * this comes just before one. On the thread of the connection.
 */
#ifndef SEQ_GAPLESS_PROBE_H
#define SEQ_GAPLESS_PROBE_H

#include "txn/txn.h"

struct sighting {
    struct seq_ticket ticket;
    const char *draw;   /* the meta of its undecided draw as it then was, or NULL */
    const char *prefix; /* of that draw */
    int64_t drawn_at;
    bool is_serial;
};

/* Starts zeroed. */
struct probe {
    struct arena arena;
    GHashTable *sightings; /* by ticket; NULL before it has run */
    bool has_decided;      /* some undecided draws are to be settled now */
    bool leaves_commits;   /* some could be, but no job depends on them */
};

/* Whether a job's answer can depend on how any transaction stands. */
bool job_needs_probe(const struct job *job, bool has_tickets);

/* Looks at the tickets of all undecided draws, and at those of `jobs`, which may be NULL. */
enum seq_outcome probe_run(struct probe *probe, struct database *database,
                           struct connection *connection, const struct jobs *jobs);
void probe_clear(struct probe *probe);

/* NULL if it was not looked at. */
const struct sighting *probe_find(const struct probe *probe, const char *ticket);

/* A draw from this prefix whose transaction is open, or NULL. */
const struct sighting *probe_find_obstacle(const struct probe *probe, const char *prefix);

#endif
