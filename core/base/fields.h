/*
 * A list of texts as one text, for records that are written on every commit, where JSON would be
 * too slow. Each field is a line: its length in bytes, a colon and the text; or a dash for NULL.
 * Pure.
 */
#ifndef SEQ_BASE_FIELDS_H
#define SEQ_BASE_FIELDS_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

void fields_add(GString *fields, const char *text);
void fields_add_number(GString *fields, int64_t number);

/* Reads fields in turn. Past the end, or after a malformed one, they are NULL or 0. */
struct field_reader {
    const char *next;
    struct arena *arena; /* receives the texts */
    bool is_malformed;
};

const char *fields_take(struct field_reader *reader);
int64_t fields_take_number(struct field_reader *reader);

#endif
