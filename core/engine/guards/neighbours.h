/*
 * The overlap guard. A row's *neighbours* are the rows that could have printed the codes which it
 * is about to print. They are looked up by prefix, so their number does not grow with the table's.
 * On the thread of the loader.
 */
#ifndef SEQ_ENGINE_GUARDS_NEIGHBOURS_H
#define SEQ_ENGINE_GUARDS_NEIGHBOURS_H

#include "engine/guards/overlap.h"
#include "engine/loader.h"

/*
 * The neighbours depend on the counter, which is yet to be read. Mostly it is where this process
 * left it, so asking for those together with the row saves a second search.
 */
void neighbours_guess(struct loader *loader, const struct job *job, int64_t demand);

/* Asks for the neighbours of the job's next `demand` codes. False if they have been asked for. */
bool neighbours_ask(struct loader *loader, const struct job *job, const struct row_state *row,
                    int64_t demand);

/* Asks for every row of the tenant's that could print this code. Its shapes must have been read. */
void neighbours_ask_for_code(struct loader *loader, const char *scope, const char *code);

/* Reads what has been asked for, and the details of the rows that this finds. */
enum seq_outcome neighbours_load(struct loader *loader);

/*
 * Fails the job if another row has printed a code of the run, or cuts a cache's block short of it.
 * It judges no run whose neighbours were not loaded. Pure.
 */
bool neighbours_check(struct sheet *sheet, const struct row_state *row, struct job *job,
                      struct run *run);

#endif
