/* Results on standard output: for people, or as JSON. */
#ifndef SEQ_CLI_PRINT_H
#define SEQ_CLI_PRINT_H

#include <micro-seq/value.h>

#include <jansson.h>
#include <stdbool.h>

/*
 * For people: one code a line, a record as a line for each member, and a list of records as a
 * table.
 */
void print_result(const struct seq_value *value, bool as_json);

/* The caller releases it. */
json_t *print_as_json(const struct seq_value *value);

/* A copy without control characters, which could steer a terminal. Free it with g_free(). */
char *print_harmless(const char *text);

#endif
