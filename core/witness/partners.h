/*
 * Noticing that a partner (see formers.h) has drawn a prefix of this database. Routing keeps their
 * prefixes apart, but only while each takes part in the other's rounds. One that has been replaced
 * or declared gone may still have a server, so every commit asks the witness. On the thread of the
 * transaction.
 */
#ifndef SEQ_WITNESS_PARTNERS_H
#define SEQ_WITNESS_PARTNERS_H

#include "witness/watch.h"

struct partner {
    int64_t watch;
    int64_t heard; /* its last commit when all its marks were last compared; or 0 */
};

/* Has the watch `own` remember that it has just been compared with these partners' watches. */
void partners_note_heard(struct arena *arena, struct watch *own, const GPtrArray *watches);

/* Returns a new array of struct partner. */
GArray *partners_of(const struct watch *own, const GPtrArray *watches);

/* Asks `kept`, the witness's working copy, for what partners_contest() needs. */
void partners_ask(struct txn *kept, const GArray *partners, const struct txn *txn);

/*
 * Appends to `marks` the partners' marks, pending ones too, of the rows that `txn` is about to
 * mark. It leaves out those that have been compared, or are older than the mark of the watch `own`.
 * Returns the number of the partners' last commit, which the next one here must be above.
 */
int64_t partners_contest(struct txn *kept, const GArray *partners, int64_t own, struct txn *txn,
                         GArray *marks);

/* Counts those of the marks that are above a row which could be drawn from. It may read `txn`. */
enum seq_outcome partners_count_ahead(struct txn *txn, const GArray *marks, int64_t *count);

#endif
