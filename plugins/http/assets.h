/* The console's files, which the build compiles in. */
#ifndef SEQ_HTTP_ASSETS_H
#define SEQ_HTTP_ASSETS_H

#include <stddef.h>

struct asset {
    const char *name;
    const unsigned char *bytes;
    size_t size;
};

/* Ends with a NULL name. */
extern const struct asset assets[];

#endif
