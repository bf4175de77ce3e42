/*
 * What a job asks of a backend: which worker serves it, what must be read for it, and its steps.
 * Each folder declares its own actions in an actions.h. All are static.
 */
#ifndef SEQ_TXN_ACTION_H
#define SEQ_TXN_ACTION_H

#include <micro-seq/driver.h>

struct job;
struct txn;

/* A backend's workers. Each has its own connection, so that none holds up another. */
enum worker_role {
    WORKER_WRITER,
    WORKER_READER,   /* of a few rows, by index */
    WORKER_SEARCHER, /* these two may outlast the timeout, for as long as the database answers */
    WORKER_AUDITOR,
    WORKER_ROLES,
};

/* Which member of a request's union holds an action's own parameters. */
enum params {
    PARAMS_NONE,
    PARAMS_DRAW,
    PARAMS_EDIT,
    PARAMS_SETTLE,
    PARAMS_LIMIT,
    PARAMS_AUDIT,
    PARAMS_LIST,
    PARAMS_DEFINE,
};

struct action {
    enum worker_role worker;
    enum params params;
    bool shares;        /* its transaction, with other jobs that do */
    bool draws;         /* numbers, so it needs the row's neighbours and its key */
    bool needs_ledger;  /* reads where the row's ledger ends, even if its rule keeps none now */
    bool needs_current; /* it only reads, but is refused if the database may have lost commits */
    bool makes_rows;    /* where they are missing, so a series checks the date that it is given */
    bool lists_rows;    /* so a series selects rows for it, rather than naming one */
    /* A series selects its rows of a period, and names one too if all vars are given. */
    bool spans_series;
    bool forecasts; /* in a dry run, its record says what a draw would then get */
    bool renames;   /* the row that its id names, to its prefix */
    bool on_series; /* it concerns stored series, and names no row */
    bool by_cache;  /* its answer goes to the cache */

    /*
     * The steps, in this order, of which each may be NULL and each may fail the job. The rows that
     * the job names are in the working copy before the first.
     */
    enum seq_outcome (*load)(struct txn *txn, struct job *job);
    void (*decide)(struct txn *txn, struct job *job); /* pure; a refusal changes nothing */
    enum seq_outcome (*answer)(struct txn *txn, struct job *job); /* once all is saved */

    /* Adds to a successful answer, on another worker. That answer stands even if this fails. */
    const struct action *then;
};

#endif
