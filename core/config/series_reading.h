/*
 * From a prefix or a code back to the values, the date and the number that a series made it of.
 * Pure, but for the clock.
 */
#ifndef SEQ_CONFIG_SERIES_READING_H
#define SEQ_CONFIG_SERIES_READING_H

#include "config/series.h"

enum reading_mode {
    READ_PREFIX,
    READ_CODE,
    READ_TYPED_CODE, /* in any case of letters, and with any number of zeros in front of its counter
                      */
};

struct reading {
    const char *const *values;
    GDate first; /* the days that it may be of */
    GDate last;
    struct period period; /* of today if that is among them, else of the nearest */
    const char *prefix;   /* of its row, without the scope */
    struct code_form form;
    int64_t number;
    int64_t digits;       /* that the counter was written with */
    bool has_wrong_check; /* set if nothing else is wrong with it */
};

/*
 * Finds the first way in which the series gives this text. `given` may be NULL, or have values that
 * are known already. All goes into `arena`.
 */
bool series_read(struct arena *arena, const struct series *series, const char *scope,
                 const char *text, enum reading_mode mode, const char *const *given,
                 struct reading *reading);

#endif
