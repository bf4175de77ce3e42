/* A set of lines (see formers.h). A line has the number of the watch that began it. Pure. */
#ifndef SEQ_WITNESS_LINES_H
#define SEQ_WITNESS_LINES_H

#include "base/json.h"

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. An arena owns the numbers, and copies may share them. */
struct lines {
    const int64_t *numbers;
    size_t count;
};

void lines_add(struct arena *arena, struct lines *lines, int64_t number);

/* Adds those of `others` that are above `above`. */
void lines_add_all(struct arena *arena, struct lines *lines, struct lines others, int64_t above);

bool lines_meet(struct lines one, struct lines other);
int64_t lines_oldest(struct lines lines);

json_t *lines_to_json(struct lines lines);
struct lines lines_from_json(struct arena *arena, const json_t *array);

#endif
