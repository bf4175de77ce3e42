/*
 * A series: a pattern with its settings, from the file or from a database. Read-only: any thread.
 */
#ifndef SEQ_CONFIG_SERIES_H
#define SEQ_CONFIG_SERIES_H

#include "base/json.h"
#include "code/pattern.h"
#include "code/period.h"

struct variable {
    const char *const *values; /* ends with NULL; or NULL, and then `glob` says what is allowed */
    const char *glob;
};

/*
 * Whether a draw commits and rolls back with its caller, and how many callers may be undecided at
 * once.
 */
enum gapless {
    GAPLESS_NONE,
    GAPLESS_SERIAL,
    GAPLESS_PARALLEL,
};

/* By their values, and then NULL. */
extern const char *const gapless_names[];

/* The settings as they were written, to show them again. NULL where one is not set. */
struct series_texts {
    const char *pattern;
    const char *timezone;
    const char *restart;
    const char *year_starts;
    const char *overflow;
    const char *max_past;
    const char *max_future;
    const char *gapless;
};

struct series {
    const char *name;
    struct series_texts texts;
    struct pattern pattern;
    const char *const *variable_names;
    struct variable *variables;
    size_t variable_count;
    GTimeZone *zone;
    int year_starts; /* month * 100 + day */
    bool ledger;
    bool refuse_overflow;
    bool ordered_dates;
    enum gapless gapless;
    int64_t start;
    int64_t max_length; /* 0 for any */
    int64_t max_past;   /* durations, or NEVER */
    int64_t max_future;

    /* Equal for two definitions that give the same rows for the same dates. */
    const char *signature;
    const char *flaw; /* a setting that cannot work as it reads, or NULL */
};

/*
 * Reads a stored series from its settings, with the checks and messages that the file has. Its text
 * goes into `arena`. Call series_clear() afterwards, even if this fails.
 */
SEQ_MUST_CHECK bool series_from_json(struct arena *arena, const char *name, json_t *settings,
                                     struct series *series, struct seq_error *error);
void series_clear(struct series *series);

/* The period that the series counts a day and hour to. */
struct period series_period(const struct series *series, const GDate *day, int hour);

/* The day, and the hour unless that is NULL, in the series' zone at a Unix time. */
GDate series_day_at(const struct series *series, int64_t unix_time, int *hour);

/* The `given` values, of which any or all may be NULL, with a sample in place of each NULL. */
const char *const *series_sample_values(struct arena *arena, const struct series *series,
                                        const char *const *given);

/* The text that its codes and prefixes start with, which may be empty. */
const char *series_lead(const struct series *series);

/* The prefix of today's row, with a sample of each variable, and the form of its codes. */
const char *series_sample(struct arena *arena, const struct series *series, const char *scope,
                          struct code_form *form);

/* The first code of today's row, with a sample of each variable. */
const char *series_example(struct arena *arena, const struct series *series, const char *scope);

/*
 * Whether the series can draw from a row with this prefix, which has no scope. A NULL date stands
 * for any, and so does a NULL among the variables' values.
 */
bool series_owns(const struct series *series, const int *date_or_null, const char *const *values,
                 const char *prefix);

#endif
