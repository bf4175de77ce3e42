/* Finding a job's row in the working copy, and what its rules say of it. */
#ifndef SEQ_TXN_ROW_H
#define SEQ_TXN_ROW_H

#include "txn/details.h"
#include "txn/load.h"

/* Asks for a prefix's row, with its details and its fence. */
void row_ask(struct txn *txn, const char *prefix);

/* Reads a row with all of those, and the end of its ledger. */
enum seq_outcome row_load(struct txn *txn, const char *prefix, struct row_state **row);

/* Searches, and then reads the details of every row in the working copy. The rest here is pure. */
enum seq_outcome rows_load_details(struct txn *txn);

/* The row's rule, made as strict as its series ask, and as the rule of the job's own spelling. */
struct rule row_rule(struct txn *txn, const struct job *job, struct row_state *row);

/* For a row that no job names. */
bool row_keeps_ledger(struct txn *txn, struct row_state *row);

/* The form that the job's numbers would print in, and the number that they would follow. */
struct code_form row_form(struct arena *arena, const struct row_state *row, const struct job *job);
int64_t row_last_number(const struct row_state *row, const struct job *job);

/* These return NULL once they have failed the job. Only the first accepts a row that is missing. */
struct row_state *find_by_prefix(struct txn *txn, struct job *job);
struct row_state *find_existing(struct txn *txn, struct job *job);

/* Fails the job where the row is missing and its rule forbids making it in passing. */
bool check_may_exist(const struct row_state *row, struct job *job, const struct rule *rule);

/* The highest number that the row may reach at this width. */
int64_t row_ceiling(struct txn *txn, struct row_state *row, const struct rule *rule, int64_t width);

/* Notes how full the row is now. */
void row_note_use(struct txn *txn, struct row_state *row, const struct rule *rule);

/* How many per cent of its max, or else of its width, the row has used. */
int64_t row_fullness(struct txn *txn, const struct job *job, struct row_state *row);

/* With its text in the job's arena. */
struct row_view row_view_of(struct txn *txn, struct job *job, struct row_state *row);

/* An action's `answer`: the row that the job names, by id or else by prefix. */
enum seq_outcome answer_with_row(struct txn *txn, struct job *job);

/* The receipt of what the job has drawn from the row, without scope, key or expiry. */
struct seq_key receipt_of_draw(const struct job *job, const struct row_state *row);

#endif
