/* A small set of texts, in the order in which they came. An arena owns them. Pure. */
#ifndef SEQ_BASE_TEXTS_H
#define SEQ_BASE_TEXTS_H

#include "base/arena.h"

#include <stdbool.h>

/* Starts zeroed. Adding to a copy of it leaves the original as it is. */
struct texts {
    const char *const *items;
    size_t count;
};

bool texts_have(const struct texts *texts, const char *text);

/* Returns false if it had that text already. */
bool texts_add(struct arena *arena, struct texts *texts, const char *text);

/* A new text in `arena`, or NULL if there are none. */
const char *texts_join(struct arena *arena, const struct texts *texts, const char *separator);

#endif
