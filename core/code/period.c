#include "code/period.h"

#include <string.h>

enum {
    YEAR_MAX = 9999,
    DAYS_IN_A_YEAR = 371, /* at most, as weeks count them */
};

/* Its Thursday decides which year a week belongs to. */
static int week_year(const GDate *day)
{
    GDate thursday = *day;
    g_date_set_julian(&thursday,
                      g_date_get_julian(day) + G_DATE_THURSDAY - g_date_get_weekday(day));
    return g_date_get_year(&thursday);
}

void date_parts_of(const GDate *day, int hour, int year_starts, int date[DATE_PARTS])
{
    date[DATE_YEAR] = g_date_get_year(day);
    date[DATE_MONTH] = (int)g_date_get_month(day);
    date[DATE_DAY] = g_date_get_day(day);
    date[DATE_HOUR] = hour;
    date[DATE_DAY_OF_YEAR] = (int)g_date_get_day_of_year(day);
    date[DATE_WEEK] = (int)g_date_get_iso8601_week_of_year(day);
    date[DATE_WEEK_YEAR] = week_year(day);

    int months = date[DATE_MONTH] - year_starts / 100 - (date[DATE_DAY] < year_starts % 100);
    date[DATE_QUARTER] = (months + 12) % 12 / 3 + 1;
    date[DATE_FISCAL_START] = date[DATE_YEAR] - (months < 0);
    date[DATE_FISCAL_END] = date[DATE_FISCAL_START] + (year_starts != 101);
}

static GDate day_of(int day, int month, int year)
{
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    return date;
}

static GDate day_numbered(guint32 julian)
{
    GDate day = {0};
    g_date_set_julian(&day, julian);
    return day;
}

bool period_has(const struct period *period, const GDate *day)
{
    int date[DATE_PARTS];
    date_parts_of(day, period->date[DATE_HOUR], period->year_starts, date);
    for (enum date_part part = 0; part < DATE_PARTS; part++)
        if (period->parts & 1U << part && date[part] != period->date[part])
            return false;
    return true;
}

void period_bounds(const struct period *period, GDate *first, GDate *last)
{
    *first = day_of(1, 1, 1);
    *last = day_of(31, 12, YEAR_MAX);
    if (!(period->parts & ~(1U << DATE_HOUR)))
        return;
    guint32 low = g_date_get_julian(&period->day);
    guint32 high = low;
    for (GDate day; low > 1 && (day = day_numbered(low - 1), period_has(period, &day));)
        low--;
    for (GDate day; high < g_date_get_julian(last) &&
                    (day = day_numbered(high + 1), period_has(period, &day));)
        high++;
    *first = day_numbered(low);
    *last = day_numbered(high);
}

/* The year that the clues speak of, give or take one; or `now` if none does. */
static int year_of(const struct date_clue *clues, size_t count, int now)
{
    const struct date_clue *best = NULL;
    for (const struct date_clue *clue = clues; clue < clues + count; clue++) {
        enum date_part part = clue->field->part;
        if ((part <= DATE_YEAR || part == DATE_WEEK_YEAR) &&
            (!best || clue->field->max > best->field->max))
            best = clue;
    }
    if (!best || best->field->max >= YEAR_MAX)
        return best ? best->value - best->field->offset : now;
    int span = best->field->max + 1;
    int latest = now + span / 5;
    return latest - ((latest + best->field->offset - best->value) % span + span) % span;
}

static bool fits(const struct date_clue *clues, size_t count, int year_starts, guint32 julian)
{
    int date[DATE_PARTS];
    GDate day = day_numbered(julian);
    date_parts_of(&day, 0, year_starts, date);
    for (const struct date_clue *clue = clues; clue < clues + count; clue++)
        if (clue->field->part != DATE_HOUR && date_field_value(clue->field, date) != clue->value)
            return false;
    return true;
}

bool period_find(const struct date_clue *clues, size_t count, int year_starts, const GDate *today,
                 GDate *first, GDate *last)
{
    const int leap_years =
        4; /* as far back as February 29 may lie; a 53rd week is nearly as frequent */
    int year = year_of(clues, count, g_date_get_year(today));
    if (year < 0 || year > YEAR_MAX)
        return false;
    GDate start = day_of(1, 1, MAX(year - 2 * leap_years, 1));
    GDate end = day_of(31, 12, MIN(year + 1, YEAR_MAX));
    GDate eve = day_of(31, 12, MAX(year, 1));
    guint32 low = g_date_get_julian(&start);
    guint32 high = g_date_get_julian(&end);

    /* Back from today or from the year's end, and only then forwards. */
    guint32 from =
        year == g_date_get_year(today) ? g_date_get_julian(today) : g_date_get_julian(&eve);
    guint32 found = from;
    while (found >= low && !fits(clues, count, year_starts, found))
        found--;
    if (found < low)
        for (found = from + 1; found <= high && !fits(clues, count, year_starts, found);)
            found++;
    if (found > high)
        return false;

    guint32 earliest = found, latest = found;
    while (earliest > low && found - earliest < DAYS_IN_A_YEAR &&
           fits(clues, count, year_starts, earliest - 1))
        earliest--;
    while (latest < high && latest - found < DAYS_IN_A_YEAR &&
           fits(clues, count, year_starts, latest + 1))
        latest++;
    *first = day_numbered(earliest);
    *last = day_numbered(latest);
    return true;
}

#define WORD (sizeof "2026-05:0000001c " - 1)
#define MONTH (sizeof "2026-05:" - 1)

struct month_text {
    char text[MONTH + 1];
};

static struct month_text month_of(const GDate *day)
{
    struct month_text month = {"0000-00:"};
    int number = g_date_get_year(day) * 1000 + (int)g_date_get_month(day);
    for (size_t i = MONTH - 1; i-- > 0; number /= 10)
        if (month.text[i] == '0')
            month.text[i] = (char)('0' + number % 10);
    return month;
}

static guint64 bits_of(const char *word)
{
    return g_ascii_strtoull(word + MONTH, NULL, 16);
}

bool days_have(const char *days, const GDate *day)
{
    const char *word = strstr(days, month_of(day).text);
    return word && bits_of(word) >> (g_date_get_day(day) - 1) & 1;
}

const char *days_add(struct arena *arena, const char *days, const GDate *first, const GDate *last)
{
    g_autoptr(GString) set = g_string_new(days);
    for (GDate day = *first; g_date_compare(&day, last) <= 0;) {
        struct month_text month = month_of(&day);
        const char *word = strstr(set->str, month.text);
        guint64 bits = word ? bits_of(word) : 0;
        if (word)
            g_string_erase(set, word - set->str, (gssize)MIN(WORD, strlen(word)));
        do {
            bits |= (guint64)1 << (g_date_get_day(&day) - 1);
            g_date_add_days(&day, 1);
        } while (g_date_get_day(&day) > 1 && g_date_compare(&day, last) <= 0);
        g_string_append_printf(set, "%s%08x ", month.text, (unsigned)bits);
    }
    return arena_strdup(arena, set->str);
}

bool days_are_well_formed(const char *days)
{
    return g_regex_match_simple("^(\\d{4}-\\d\\d:[0-9a-f]{8} )*+$", days, G_REGEX_DOLLAR_ENDONLY,
                                0);
}

const char *days_union(struct arena *arena, const char *days, const char *more)
{
    g_autoptr(GString) set = g_string_new(days);
    for (size_t left = strlen(more); left >= WORD; left -= WORD, more += WORD) {
        g_autofree char *month = g_strndup(more, strlen("2026-05:"));
        const char *word = strstr(set->str, month);
        g_autofree char *both = g_strdup_printf(
            "%s%08x ", month, (unsigned)(bits_of(more) | (word ? bits_of(word) : 0)));
        g_string_overwrite(set, word ? (gsize)(word - set->str) : set->len, both);
    }
    return arena_strdup(arena, set->str);
}

struct days_count days_in_period(const char *days, const struct period *period)
{
    struct days_count count = {0};
    for (size_t left = strlen(days); left >= WORD; left -= WORD, days += WORD) {
        int year = (int)g_ascii_strtoll(days, NULL, 10);
        int month = (int)g_ascii_strtoll(days + sizeof "2026", NULL, 10);
        guint64 bits = bits_of(days);
        for (int number = 1; number <= 31; number++, bits >>= 1) {
            if (!(bits & 1) ||
                !g_date_valid_dmy((GDateDay)number, (GDateMonth)month, (GDateYear)year))
                continue;
            GDate day = day_of(number, month, year);
            ++*(period_has(period, &day) ? &count.inside : &count.outside);
        }
    }
    return count;
}
