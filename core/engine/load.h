/*
 * The first step of a transaction: reading, in a few statements, what a group's jobs will look at.
 */
#ifndef SEQ_ENGINE_LOAD_H
#define SEQ_ENGINE_LOAD_H

#include "engine/loader.h"

/* Reads the rows that the jobs name, with whatever else has been asked for. */
enum seq_outcome load_named_rows(struct loader *loader, struct job *first);

/* Lets the group grow, and then reads the rows' history, their neighbours and the keys. */
enum seq_outcome load_rest(struct loader *loader, struct group *group);

/* Reads a row that no job names, with its history and the end of its ledger. */
enum seq_outcome load_further_row(struct loader *loader, const char *prefix);

#endif
