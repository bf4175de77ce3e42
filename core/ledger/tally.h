/*
 * Gives each number of a row its state, from entries that come in falling order of their last
 * numbers. It keeps only the entries that hold the number at hand, so its memory stays flat. Pure.
 */
#ifndef SEQ_LEDGER_TALLY_H
#define SEQ_LEDGER_TALLY_H

#include "txn/views.h"

enum {
    AUDIT_RANGES_MAX = 100
};

struct tally {
    int64_t since;
    int64_t next;       /* the highest number that has no state yet */
    const GArray *live; /* see gapless_live_numbers(); or NULL if there are none */
    bool has_used;      /* a number that has its state already is open, confirmed or lost */
    bool has_hole;      /* a released number lies below such a one */
    GArray *holders;    /* the entries that may still hold it */
    int64_t counts[NUMBER_STATES];
    GQueue ranges; /* the lowest so far, in rising order */
    bool more;
};

/* For the numbers from `since` to `last`. */
void tally_init(struct tally *tally, int64_t since, int64_t last, const GArray *live);
void tally_add(struct tally *tally, const struct seq_entry *entry);

/* Fills in the audit's counts and ranges, with their text in `arena`, and clears the tally. */
void tally_finish(struct tally *tally, struct arena *arena, struct audit_view *audit);

/* By their values. */
extern const char *const number_state_names[NUMBER_STATES];

#endif
