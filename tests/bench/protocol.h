/* How each wire protocol asks for a number, and what its success looks like. */
#ifndef BENCH_PROTOCOL_H
#define BENCH_PROTOCOL_H

#include <stddef.h>

enum reply {
    REPLY_INCOMPLETE,
    REPLY_SUCCESS,
    REPLY_FAILURE
};

struct protocol {
    const char *name;
    /* One draw; key may be NULL. The caller g_frees it. NULL if the protocol cannot say that. */
    char *(*request)(const char *prefix, const char *key);
    /* Any command, from its words between spaces; freed likewise. NULL if there are no commands. */
    char *(*command)(const char *words);
    /* Judges the first reply in the NUL-terminated input; a success sets *rest to what follows. */
    enum reply (*judge)(const char *input, const char **rest);
};

/* NULL for an unknown name. */
const struct protocol *protocol_find(const char *name);

#endif
