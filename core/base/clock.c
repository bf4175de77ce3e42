#include "base/clock.h"

#include <string.h>
#include <time.h>

int64_t clock_now(void)
{
    return g_get_monotonic_time();
}

int64_t clock_unix(void)
{
    return g_get_real_time() / SECOND;
}

struct timestamp clock_format(int64_t unix_time)
{
    struct timestamp stamp = {""};
    time_t time = (time_t)unix_time;
    struct tm fields;
    if (gmtime_r(&time, &fields))
        strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%SZ", &fields);
    return stamp;
}

GDate clock_day(int64_t unix_time, int *hour)
{
    const int64_t julian_of_1970 = 719163;
    const int64_t seconds_a_day = DAY / SECOND;
    int64_t seconds = MAX(unix_time + julian_of_1970 * seconds_a_day, seconds_a_day);
    GDate day;
    g_date_clear(&day, 1);
    g_date_set_julian(&day, (guint32)(seconds / seconds_a_day));
    if (hour)
        *hour = (int)(seconds % seconds_a_day / 3600);
    return day;
}

struct day_text clock_format_day(const GDate *day)
{
    struct day_text result = {"0000-00-00"};
    unsigned digits =
        g_date_get_year(day) * 10000U + g_date_get_month(day) * 100U + g_date_get_day(day);
    for (size_t i = strlen(result.text); i-- > 0;) {
        if (result.text[i] != '-') {
            result.text[i] = (char)('0' + digits % 10);
            digits /= 10;
        }
    }
    return result;
}

bool clock_parse_day(const char *text, GDate *day)
{
    static const char form[] = "0000-00-00";
    unsigned digits = 0;
    for (size_t i = 0; i < sizeof form; i++) {
        if (form[i] == '0' ? !g_ascii_isdigit(text[i]) : text[i] != form[i])
            return false;
        digits = form[i] == '0' ? digits * 10 + (unsigned)(text[i] - '0') : digits;
    }
    GDateDay day_of_month = (GDateDay)(digits % 100);
    GDateMonth month = (GDateMonth)(digits / 100 % 100);
    GDateYear year = (GDateYear)(digits / 10000);
    if (!g_date_valid_dmy(day_of_month, month, year))
        return false;
    g_date_clear(day, 1);
    g_date_set_dmy(day, day_of_month, month, year);
    return true;
}

void clock_cond_init(pthread_cond_t *cond)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(cond, &attributes);
    pthread_condattr_destroy(&attributes);
}

void clock_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline)
{
    struct timespec until = {(time_t)(deadline / SECOND), (long)(deadline % SECOND * 1000)};
    pthread_cond_timedwait(cond, mutex, &until);
}

bool clock_parse_duration(const char *text, int64_t *duration)
{
    static const struct {
        const char *name;
        int64_t size;
    } units[] = {
        {"ms", MILLISECOND}, {"s", SECOND}, {"m", 60 * SECOND}, {"h", 3600 * SECOND}, {"d", DAY}};
    const double longest = 1e18;

    char *unit = NULL;
    double amount = g_ascii_strtod(text, &unit);
    for (size_t i = 0; g_ascii_isdigit(*text) && i < G_N_ELEMENTS(units); i++) {
        if (strcmp(unit + strspn(unit, " "), units[i].name) == 0) {
            *duration = (int64_t)MIN(amount * (double)units[i].size, longest);
            return true;
        }
    }
    return false;
}
