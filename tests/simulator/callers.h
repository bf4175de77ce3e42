/* Applications that draw gapless numbers inside their own transactions, and what they were told. */
#ifndef SEQ_SIMULATOR_CALLERS_H
#define SEQ_SIMULATOR_CALLERS_H

#include "round.h"

enum {
    CALLERS = 3,
    MOST_TICKETS = 3, /* in one transaction */
};

/* Each has a series of its own. */
enum mode {
    SERIAL,
    PARALLEL,
    MODES
};

struct ticket {
    const char *id;
    enum mode mode;
    int64_t size;
    int64_t first; /* 0 until a reply has told it; the draw may have taken effect all the same */
    bool has_met_recover; /* so its draw cannot be repeated */
};

/* A draw for a caller's last ticket. */
struct request {
    bool is_under_way;
    int server;
    const char *command;
    struct reply reply;
    int64_t due; /* the number that it must get first, or 0 if that depends on others' timing */
    bool was_disturbed;
    bool has_waited;
};

struct caller {
    int64_t session;
    struct ticket tickets[MOST_TICKETS]; /* of its open transaction */
    int ticket_count;
    struct request request;
};

struct callers {
    struct caller each[CALLERS];
    int tickets_made;
    int tenants_used;

    /* The rest is of the present tenant. */
    const char *tenant;
    GHashTable *documents[MODES]; /* how many backups had been made by its commit, by number */
    int64_t highest[MODES];       /* of those numbers */
    bool was_restored;
};

/* documents.c */
/* Goes on under a new tenant, and so with new sequences. */
void documents_begin(struct callers *callers);
/* Such as "tenant=Z series=serial". */
const char *documents_target(const struct callers *callers, enum mode mode);
const char *documents_code(enum mode mode, int64_t number);
/* The first of the lowest `size` consecutive numbers that no transaction has, open or committed. */
int64_t documents_lowest_free(const struct callers *callers, enum mode mode, int64_t size);
/* Fails the round if a number was committed before, or is out of order. */
void documents_commit(struct round *round, const struct ticket *ticket);
/* The commits since the backup count no more. */
void documents_forgive(struct round *round);
/* Lets two seconds pass, and holds the audit against the transactions. None may be in doubt. */
void documents_audit(struct round *round);
/* Draws the numbers that rollbacks have left, and demands that none is missing then. */
void documents_fill_gaps(struct round *round);

#endif
