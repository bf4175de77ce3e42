/*
 * Which prefixes a database may serve, so that servers with different rules never both draw one.
 * transfer/routing.h keeps these metas in step with the configuration. Pure.
 *
 * The *territory* says for which prefixes rows may be created. A *fence* stops one prefix, whose
 * sequence is in another backend or may be.
 */
#ifndef SEQ_TXN_TERRITORY_H
#define SEQ_TXN_TERRITORY_H

#include "txn/txn.h"

#define META_ROUTING "routing"
#define META_FENCE "fence"

/*
 * The rules and tenants of a configuration, as far as they say which prefixes go to this backend.
 */
json_t *territory_table(const struct config *config, size_t backend);

/* A digest of all backends' names and tables. It is equal for two rounds that want the same. */
const char *territory_plan(struct arena *arena, const struct config *config);

/*
 * The meta is a JSON object. A prefix must pass each of its `tables`. It is `proven` once the other
 * backends have given way to a table, and `peers` has those that then had a share. `awaits` has the
 * leads of the sequences that have yet to be moved here.
 */
struct meta_state *territory_meta(struct txn *txn);

/* Whether the territory is proven, and is just what this process's configuration says. */
bool territory_agrees(struct txn *txn);

/* The name under which a database has been a backend beside this one, or NULL. */
const char *territory_peer_name(struct txn *txn, const char *identity);

/* A prefix up to the brace of its first field, without the digits before that or at its end. */
char *territory_lead(struct arena *arena, const char *prefix);

/* Asks for what the functions below need to know of a prefix. */
void territory_ask(struct txn *txn, const char *prefix);

bool territory_has_fence(struct txn *txn, const char *prefix);
void territory_set_fence(struct txn *txn, const char *prefix, bool stands);

/*
 * The fence of a row that has been left behind. Whatever has happened to its sequence since, such
 * as a void, may have left the counter as it is. So no counter lifts this fence: only an import
 * can.
 */
void territory_shut(struct txn *txn, const char *prefix);
bool territory_is_shut(struct txn *txn, const char *prefix);
void territory_note_import(struct txn *txn, const char *prefix);

/* For an edit or import that creates a row: fences it unless its prefix is in the territory. */
void territory_admit(struct txn *txn, const char *prefix);

/*
 * Fails the job if the row is fenced, or would have to be created outside the territory, or beside
 * a sequence that the overlap guard cannot see yet.
 */
bool territory_check(struct txn *txn, const struct row_state *row, struct job *job);

#endif
