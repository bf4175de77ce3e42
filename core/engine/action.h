/*
 * What a job asks of a backend. An action says all that the queues and the engine need to know of
 * it, so a new operation needs no change to either. All static.
 */
#ifndef SEQ_ENGINE_ACTION_H
#define SEQ_ENGINE_ACTION_H

#include "engine/job.h"

struct loader;
struct sheet;

/* A backend's threads. Each has its own connection, so that none holds up another. */
enum worker_role {
    WORKER_WRITER,
    WORKER_READER,   /* of a few rows, by index */
    WORKER_SEARCHER, /* these two may outlast the timeout, for as long as the database answers */
    WORKER_AUDITOR,
    WORKER_ROLES,
};

struct action {
    enum worker_role worker;
    bool shares;       /* its transaction, with other jobs that do */
    bool draws;        /* `ask.count` numbers, so it needs the row's neighbours and its key */
    bool needs_ledger; /* reads where the row's ledger ends, even if its rule keeps none now */
    bool makes_rows;   /* where they are missing, so a series checks the date that it is given */
    bool lists_rows;   /* so a series selects rows for it, rather than naming one */
    bool renames;      /* the row that its id names, to its prefix */
    bool on_series;    /* it concerns stored series, and names no row */
    bool by_cache;     /* its answer goes to the cache */

    /*
     * The steps, in this order, of which each may be NULL and each may fail the job. The rows that
     * the job names are in the sheet before the first.
     */
    enum seq_outcome (*load)(struct loader *loader, struct job *job);
    void (*decide)(struct sheet *sheet, struct job *job); /* pure; a refusal changes nothing */
    enum seq_outcome (*answer)(struct loader *loader, struct job *job); /* once all is saved */

    /* Adds to a successful answer, on another worker. That answer stands even if this fails. */
    const struct action *then;
};

static inline bool job_writes(const struct job *job)
{
    return job->action->worker == WORKER_WRITER;
}

/* In draw.c. */
extern const struct action action_draw, action_preview, action_reserve, action_give_back;
/* In edit.c. */
extern const struct action action_create, action_update, action_advance, action_delete;
/* In pages.c. */
extern const struct action action_page, action_info;
/* In series/. */
extern const struct action action_define, action_undefine, action_series_fetch;
extern const struct action action_series_page, action_series_info, action_series_warnings;
extern const struct action action_tenants;
/* In ledger/. */
extern const struct action action_confirm, action_void, action_rewind, action_limit;
extern const struct action action_ledger, action_ledger_export, action_audit;

#endif
