/*
 * What the patterns of series can print, judged without a database: warnings of series that will
 * get in each other's way, and which series a token can use. The search can grow with the square of
 * a pattern's values, so it has a budget, and belongs on neither the event loop nor a writer.
 */
#ifndef SEQ_CONFIG_LIKENESS_H
#define SEQ_CONFIG_LIKENESS_H

#include "config/series.h"

enum {
    LIKENESS_BUDGET = 4000000, /* steps for one request, or one file: about a tenth of a second */
    WARNINGS_SHOWN = 5,
};

/* The first few warnings of one series, and then one that counts the rest. */
struct warnings {
    const char *texts[WARNINGS_SHOWN + 2];
    size_t count;
};

/*
 * Compares a series with itself, and with `count` others, of which a NULL one could not be read
 * within the budget. It lowers `budget` by the steps that it takes. The texts go into `arena`.
 */
struct warnings likeness_warnings(struct arena *arena, const struct series *series,
                                  const struct series *const *others, size_t count,
                                  int64_t *budget);

/* Logs the warnings of a file's series. */
void likeness_log(const struct series *series, size_t count);

/* Whether the glob matches the prefix of a row of the series. False once the budget is spent. */
bool likeness_matches(const struct series *series, const char *glob, int64_t *budget);

#endif
