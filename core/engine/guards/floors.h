/*
 * A row's floor: how far its prefix is known to have got, whatever its counter says. The witness
 * and this process's recent rows know it, and so may another backend. On the thread of the loader.
 */
#ifndef SEQ_ENGINE_GUARDS_FLOORS_H
#define SEQ_ENGINE_GUARDS_FLOORS_H

#include "engine/details.h"
#include "engine/loader.h"

/* Fills in the row's history, but for its ledger. Its details must have been read. */
enum seq_outcome floors_load(struct loader *loader, struct row_state *row);

/*
 * Appends the prefixes from `low` to `high`, or `low` alone, whose marks are from a database that
 * this one has taken the place of. Their rows may be missing here, or behind.
 */
void floors_find_foreign(struct loader *loader, const char *low, const char *high,
                         GPtrArray *prefixes);

/* Raises the floor to a mark that is higher. Pure. */
void floors_raise(struct row_history *history, const struct mark *mark);

/*
 * Gives a row's details what its mark knows and a restore took from them: former widths, and the
 * count of edits. Without that count, a newer backup would later pass for an edit that explains
 * every mark. Pure.
 */
void floors_adopt(struct sheet *sheet, struct row_state *row);

/*
 * For a number that an earlier transaction drew. Its server may have died between the commit and
 * the mark, so no witness need know of it. The second has ours mark the row if it has not. Pure.
 */
bool floors_lack_mark(struct sheet *sheet, struct row_state *row, int64_t number);
void floors_ensure_mark(struct sheet *sheet, struct row_state *row, int64_t number);

/* Fails a draw whose prefix has got further in another database than in this one. Pure. */
bool floors_check_route(const struct sheet *sheet, const struct row_state *row, struct job *job,
                        const struct rule *rule);

/* The one rule by which a counter may stand below a mark: it was taken back on purpose since. */
static inline bool edit_explains(const struct details *details, int64_t edits_at_mark)
{
    return details->edits.made > edits_at_mark;
}

#endif
