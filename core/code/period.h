/* A date's parts, the period that a series counts it to, and sets of days. Pure. */
#ifndef SEQ_CODE_PERIOD_H
#define SEQ_CODE_PERIOD_H

#include "base/arena.h"
#include "code/date_field.h"

/* `year_starts` is the first day of the fiscal year, as month * 100 + day. */
void date_parts_of(const GDate *day, int hour, int year_starts, int date[DATE_PARTS]);

/* The days that agree with one day in some of their parts. */
struct period {
    GDate day;
    int date[DATE_PARTS]; /* its parts */
    unsigned parts;       /* a bit for each that counts */
    int year_starts;
};

bool period_has(const struct period *period, const GDate *day);

/* The unbroken stretch of it that has its own day. */
void period_bounds(const struct period *period, GDate *first, GDate *last);

/* What a code or a prefix shows of its date. */
struct date_clue {
    const struct date_field *field;
    int value;
};

/*
 * Finds the stretch of days that fit every clue. Where they leave the year or the century open, it
 * is the one nearest to `today`, and rather in the past.
 */
bool period_find(const struct date_clue *clues, size_t count, int year_starts, const GDate *today,
                 GDate *first, GDate *last);

/*
 * A set of days is a text with a word for each month, such as "2026-05:0000001c " for May 3 to 5.
 */
bool days_have(const char *days, const GDate *day);
const char *days_add(struct arena *arena, const char *days, const GDate *first, const GDate *last);

/* Whether a text from outside is such a set; and all days of two sets. */
bool days_are_well_formed(const char *days);
const char *days_union(struct arena *arena, const char *days, const char *more);

struct days_count {
    unsigned inside;
    unsigned outside;
};

struct days_count days_in_period(const char *days, const struct period *period);

#endif
