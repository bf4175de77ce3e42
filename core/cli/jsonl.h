/* The export format: one JSON object a line, with the record's `type` and its fields. Pure. */
#ifndef SEQ_CLI_JSONL_H
#define SEQ_CLI_JSONL_H

#include "base/arena.h"
#include "transfer/record.h"

/* Returns the line without its end. Free it with free(). */
char *jsonl_format(const struct record *record, const char *backend);

/* Checks every field. The record's strings go into `arena`. */
SEQ_MUST_CHECK bool jsonl_parse(const char *line, size_t length, struct arena *arena,
                                struct record *record, struct seq_error *error);

#endif
