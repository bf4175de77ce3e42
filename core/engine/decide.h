/* The numbering rules: a job and a loaded sheet in, an answer and a changed sheet out. Pure. */
#ifndef SEQ_ENGINE_DECIDE_H
#define SEQ_ENGINE_DECIDE_H

#include "engine/sheet.h"

/* Takes any job but a page or a ledger read. A refusal changes nothing on the sheet. */
void decide(struct sheet *sheet, struct job *job);

/* The rest is for draw.c and edit.c. */

void decide_draw(struct sheet *sheet, struct job *job);
void decide_give_back(struct sheet *sheet, struct job *job);
void decide_create(struct sheet *sheet, struct job *job);
void decide_update(struct sheet *sheet, struct job *job);
void decide_advance(struct sheet *sheet, struct job *job);
void decide_delete(struct sheet *sheet, struct job *job);
void decide_void(struct sheet *sheet, struct job *job);

/* These return NULL once they have failed the job. Only the first accepts a row that is missing. */
struct line *find_by_prefix(struct sheet *sheet, struct job *job);
struct line *find_existing(struct sheet *sheet, struct job *job);

/*
 * Readies a line for the job's change: creates its row if need be, lifts a counter that went back,
 * and has the ledger account for numbers that it lacks.
 */
void settle(struct sheet *sheet, struct line *line, const struct job *job, const struct rule *rule);

/* The highest number that the row may reach at this width. */
int64_t ceiling_of(const struct sheet *sheet, const struct rule *rule, int64_t width);

/* Notes how full the line is now. */
void note_use(const struct sheet *sheet, struct line *line, const struct rule *rule);

#endif
