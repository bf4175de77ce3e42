/* The numbering rules that draws, edits and the ledger's operations have in common. Pure. */
#ifndef SEQ_ENGINE_RULES_H
#define SEQ_ENGINE_RULES_H

#include "engine/details.h"
#include "engine/loader.h"

/* The row's rule, made as strict as its series ask, and as the rule of the job's own spelling. */
struct rule row_rule(struct sheet *sheet, const struct job *job, struct row_state *row);

/* The width that the job's numbers would print at, and the number that they would follow. */
int64_t row_width(const struct row_state *row, const struct job *job);
int64_t row_last_number(const struct row_state *row, const struct job *job);

/* These return NULL once they have failed the job. Only the first accepts a row that is missing. */
struct row_state *find_by_prefix(struct sheet *sheet, struct job *job);
struct row_state *find_existing(struct sheet *sheet, struct job *job);

/* Fails the job where the row is missing and its rule forbids making it in passing. */
bool check_may_exist(const struct row_state *row, struct job *job, const struct rule *rule);

/* Fails the job while the backend is held. */
bool check_not_held(struct sheet *sheet, struct job *job);

/*
 * Readies a row for the job's change: creates it if need be, lifts a counter that went back, and
 * has the ledger account for the numbers that it lacks, with `reason` unless they were recovered.
 */
void row_prepare(struct sheet *sheet, struct row_state *row, const struct job *job,
                 const struct rule *rule, const char *reason);

/* For an edit: has every server discard its blocks, if any may hold one of this row. */
void row_drop_blocks(struct sheet *sheet, struct row_state *row, const struct rule *rule);

/* Records that a prefix was lowered or given up on purpose, so that no witness raises it again. */
void row_take_back(struct sheet *sheet, struct row_state *row);

/* The highest number that the row may reach at this width. */
int64_t row_ceiling(struct sheet *sheet, struct row_state *row, const struct rule *rule,
                    int64_t width);

/* Notes how full the row is now. */
void row_note_use(struct sheet *sheet, struct row_state *row, const struct rule *rule);

/* How many per cent of its max, or else of its width, the row has used. */
int64_t row_fullness(struct sheet *sheet, const struct job *job, struct row_state *row);

/* With its text in the job's arena. */
struct row_view row_view_of(struct sheet *sheet, struct job *job, struct row_state *row);

/* An action's `answer`: the row that the job names, by id or else by prefix. */
enum seq_outcome answer_with_row(struct loader *loader, struct job *job);

#endif
