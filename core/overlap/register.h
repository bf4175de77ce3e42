/*
 * Two registers, by which the overlap guard finds the rows that a code does not name outright. On
 * the thread of the transaction.
 *
 * A *shape* is a prefix with {n} whose stretches of text are replaced by their lengths: that of
 * R2026{MM}-{n} is 5{MM}1{n}. It cuts a code in one way, or in a few if a date field varies in
 * length, and each gives a prefix to look up. Each tenant has one meta of shapes, even if it has
 * none.
 *
 * An *alias* leads from a prefix as the eye takes it to a row that is spelt otherwise.
 */
#ifndef SEQ_OVERLAP_REGISTER_H
#define SEQ_OVERLAP_REGISTER_H

#include "code/overlap.h"
#include "txn/load.h"

/* Named by the tenant's scope. */
#define META_SHAPES "shapes"
#define META_ALIAS "alias"

/* Asks for the shapes of the prefix's tenant, which the others may use after the next search. */
void shapes_ask(struct txn *txn, const char *prefix);

/* Adds a prefix's shape to those of this working copy, without storing it. */
void shapes_consider(struct txn *txn, const char *prefix);

/* Makes sure that a tenant has its record, by which it is listed. */
void shapes_keep_tenant(struct txn *txn, const char *scope);

bool shapes_exist(struct txn *txn, const char *scope);

/*
 * Asks, without the scope, for each prefix of a known shape that could print a code of the
 * template.
 */
void shapes_ask_rows(struct txn *txn, const char *scope, const char *template, overlap_ask_fn *ask,
                     void *context);

/* A stored prefix as the eye takes it, or NULL where that is the prefix itself. */
const char *prefix_as_seen(struct arena *arena, const char *prefix);

/*
 * For a row that is yet to be made: asks for its alias, and then reads the row that this leads to.
 */
void alias_ask(struct txn *txn, const char *as_seen, const char *prefix);
enum seq_outcome alias_load(struct txn *txn, const struct job *job);

/* Fails a first draw whose prefix looks like that of an existing row. */
bool alias_check(struct txn *txn, struct job *job);

/* Enters a new prefix in both registers, which must have been asked for. */
void register_row(struct txn *txn, const char *as_seen, const char *prefix);

/* The same in two steps with a search between them, for a prefix that no job names. */
void register_ask(struct txn *txn, const char *prefix);
void register_prefix(struct txn *txn, const char *prefix);

#endif
