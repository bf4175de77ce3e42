#include "model.h"

#include "fake.h"

#include <inttypes.h>

enum field {
    YYYY,
    YY,
    MM,
    DD,
    DDD,
    WW,
    WYY,
    Q,
    FIELDS
};

static const struct {
    const char *spelling;
    int digits;
} fields[FIELDS] = {{"{yyyy}", 4}, {"{yy}", 2}, {"{MM}", 2},  {"{dd}", 2},
                    {"{DDD}", 3},  {"{ww}", 2}, {"{wyy}", 2}, {"{Q}", 1}};

#define NOT_PRINTED (-1)

/* Fills the fields before WW. */
static void split_day(const GDate *date, int values[FIELDS])
{
    values[YYYY] = g_date_get_year(date);
    values[YY] = values[YYYY] % 100;
    values[MM] = (int)g_date_get_month(date);
    values[DD] = g_date_get_day(date);
    values[DDD] = (int)g_date_get_day_of_year(date);
}

static void split_date(const GDate *date, int values[FIELDS])
{
    split_day(date, values);
    values[WW] = (int)g_date_get_iso8601_week_of_year(date);
    int spill = (values[MM] == 12 && values[WW] == 1) - (values[MM] == 1 && values[WW] > 50);
    values[WYY] = (values[YYYY] + spill) % 100;
    values[Q] = (values[MM] + 2) / 3;
}

GDate model_date(const char *day)
{
    g_autoptr(GDateTime) noon = g_date_time_new_from_iso8601(text("%sT12:00:00Z", day), NULL);
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)g_date_time_get_day_of_month(noon),
                   (GDateMonth)g_date_time_get_month(noon), (GDateYear)g_date_time_get_year(noon));
    return date;
}

const char *model_form(const char *pattern, const GDate *date, const char *variable)
{
    int values[FIELDS];
    split_date(date, values);
    g_autoptr(GString) form = g_string_new(pattern);
    for (int i = 0; i < FIELDS; i++)
        g_string_replace(form, fields[i].spelling, text("%0*d", fields[i].digits, values[i]), 0);
    g_string_replace(form, "{v}", variable, 0);
    g_string_erase(form, strstr(form->str, "{n:") - form->str + 2, 2);
    return fake_intern(form->str);
}

const char *model_form_of_row(const char *prefix)
{
    return strstr(prefix, "{n}") ? prefix : text("%s{n}", prefix);
}

static const char *mod97_of(const char *printed)
{
    int rest = 0;
    for (const char *c = printed; *c; c++) {
        if (g_ascii_isdigit(*c))
            rest = (rest * 10 + *c - '0') % 97;
        else if (g_ascii_isupper(*c))
            rest = (rest * 100 + *c - 'A' + 10) % 97;
    }
    return text("%02d", 98 - rest * 100 % 97);
}

/* `field` starts with the check's spelling. */
static const char *check_of(const char *field, const char *printed)
{
    if (g_str_has_prefix(field, "{check:mod97}"))
        return mod97_of(printed);
    bool luhn = g_str_has_prefix(field, "{check:luhn}");
    int sum = 0;
    bool weighted = true;
    for (size_t i = strlen(printed); i-- > 0;) {
        if (!g_ascii_isdigit(printed[i]))
            continue;
        int digit = printed[i] - '0';
        sum += !weighted ? digit : luhn ? digit * 2 % 10 + digit / 5 : digit * 3;
        weighted = !weighted;
    }
    return text("%d", (10 - sum % 10) % 10);
}

/* Passes over one character or field. */
static const char *after(const char *form)
{
    return *form == '{' ? strchr(form, '}') + 1 : form + 1;
}

const char *model_print(const char *form, int64_t width, int64_t number)
{
    g_autoptr(GString) code = g_string_new(NULL);
    for (const char *c = form; *c; c = after(c)) {
        if (g_str_has_prefix(c, "{n}"))
            g_string_append_printf(code, "%0*" PRId64, (int)width, number);
        else if (*c == '{')
            g_string_append(code, check_of(c, code->str));
        else
            g_string_append_c(code, *c);
    }
    return fake_intern(code->str);
}

static bool is_printed_on(const GDate *date, const int printed[FIELDS])
{
    int values[FIELDS];
    split_day(date, values);
    for (int i = 0; i < WW; i++)
        if (printed[i] != NOT_PRINTED && printed[i] != values[i])
            return false;
    return true;
}

/*
 * A prefix does not say when its fiscal year starts, so any quarter goes with any day. The overlap
 * guard also lets any week go with any day, which errs on the safe side.
 */
static bool is_real(const int printed[FIELDS])
{
    if (printed[Q] == 0 || printed[Q] > 4 || printed[WW] == 0 || printed[WW] > 53 ||
        printed[YYYY] == 0)
        return false;
    /* 2000 is a leap year, and so has every day that a year of unknown century can have. */
    int year = printed[YYYY] == NOT_PRINTED ? 2000 + MAX(printed[YY], 0) : printed[YYYY];
    GDate date = {0};
    g_date_set_dmy(&date, 1, G_DATE_JANUARY, (GDateYear)year);
    for (; g_date_get_year(&date) == year; g_date_add_days(&date, 1))
        if (is_printed_on(&date, printed))
            return true;
    return false;
}

/* Returns FIELDS if no date field starts here. */
static int field_at(const char *form)
{
    int i = 0;
    while (i < FIELDS && !g_str_has_prefix(form, fields[i].spelling))
        i++;
    return i;
}

/* How many characters the character or field prints, unless it is the counter. */
static int length_at(const char *form)
{
    if (*form != '{')
        return 1;
    if (field_at(form) < FIELDS)
        return fields[field_at(form)].digits;
    return g_str_has_prefix(form, "{n}") ? 0 : (int)strlen(check_of(form, ""));
}

static bool read_digits(const char *code, int length, int64_t *number)
{
    if (length < 1 || length > 18 || (int)strspn(code, "0123456789") < length)
        return false;
    *number = 0;
    for (int i = 0; i < length; i++)
        *number = *number * 10 + code[i] - '0';
    return true;
}

/* Cuts the code as the form would have printed it, and then prints it again to compare. */
bool model_covers(const char *form, int64_t width, int64_t reached, const char *code)
{
    if (strncmp(form, code, strcspn(form, "{")) != 0)
        return false;
    int counter_length = (int)strlen(code);
    for (const char *c = form; *c; c = after(c))
        counter_length -= length_at(c);
    if (counter_length < width)
        return false;

    int printed[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        printed[i] = NOT_PRINTED;
    int64_t number = 0;
    g_autoptr(GString) filled = g_string_new(form);
    const char *rest = code;
    for (const char *c = form; *c; c = after(c)) {
        int length = length_at(c) ? length_at(c) : counter_length;
        int field = field_at(c);
        int64_t value = 0;
        if (*c == '{' ? !read_digits(rest, length, &value) : *c != *rest)
            return false;
        if (field < FIELDS) {
            printed[field] = (int)value;
            g_string_replace(filled, fields[field].spelling, text("%.*s", length, rest), 0);
        } else if (length_at(c) == 0) {
            number = value;
        }
        rest += length;
    }
    return number >= 1 && number <= reached &&
           strcmp(model_print(filled->str, width, number), code) == 0 && is_real(printed);
}
