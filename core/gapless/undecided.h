/*
 * A gapless draw is *undecided* until its caller's transaction is known to have ended. Meanwhile it
 * has a meta, named by its ticket. No witness or export has those, so after a restore their numbers
 * are lost. On the thread of the transaction.
 */
#ifndef SEQ_GAPLESS_UNDECIDED_H
#define SEQ_GAPLESS_UNDECIDED_H

#include "txn/load.h"

#define META_TICKET "ticket"

struct undecided {
    struct meta_state *meta;
    const char *ticket;
    /* As a key's receipt would describe it, but with undecided_scope() as its scope. */
    struct seq_key draw;
    int64_t drawn_at; /* Unix time in microseconds */
    bool is_serial;   /* so its sequence's next draw waits for it */
    bool is_doubted;  /* a restore may have hidden that its numbers were released and used again */
    int64_t session;  /* of its transaction if that is known to be open; else 0 */
};

/* Reads all of the backend's, once. The working copy owns the array. */
enum seq_outcome undecided_load(struct txn *txn, GPtrArray **all);

/* The rest is pure. This is that array, or NULL if it has not been read. */
GPtrArray *undecided_all(const struct txn *txn);

/* The series, values and date that a job names, as one text; or NULL if it names a prefix. */
const char *undecided_scope(struct txn *txn, const struct job *job);

/* Records the job's answer under its ticket. */
void undecided_add(struct txn *txn, const struct job *job, const struct row_state *row,
                   int64_t session);
void undecided_remove(struct txn *txn, struct undecided *undecided);

/*
 * Reads the numbers of a row that are undecided or released, and so not lost. The working copy owns
 * the spans.
 */
enum seq_outcome gapless_live_numbers(struct txn *txn, const char *prefix, GArray **spans);

/*
 * After a loss, any undecided or released number may have been used. This gives up the released
 * ones, and lets only its own commit account for an undecided one.
 */
enum seq_outcome gapless_forget(struct txn *txn);

/* Only the second of those, where no more than an application's last commits can have been lost. */
enum seq_outcome gapless_doubt(struct txn *txn);

#endif
