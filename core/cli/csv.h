/* Counters from a spreadsheet, for `import`. */
#ifndef SEQ_CLI_CSV_H
#define SEQ_CLI_CSV_H

#include <micro-seq/module.h>

#include <stdio.h>

/*
 * Returns a temporary file for the caller to read and close, or NULL. It has each row of `input` as
 * a JSON line, on the line where that row starts. Its other lines are blank.
 */
FILE *csv_to_jsonl(FILE *input, struct seq_error *error);

#endif
