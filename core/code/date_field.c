#include "code/date_field.h"

#include <glib.h>
#include <string.h>

static const char *const months[] = {"JAN", "FEB", "MAR", "APR", "MAY", "JUN",
                                     "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"};
static const char *const numerals[] = {"I",   "II",   "III", "IV", "V",  "VI",
                                       "VII", "VIII", "IX",  "X",  "XI", "XII"};

static const struct date_field fields[] = {
    {"{yyyy}", DATE_YEAR, 4, 4, 1, 9999, 0, false},
    {"{yy}", DATE_YEAR, 2, 2, 0, 99, 0, false},
    {"{y}", DATE_YEAR, 1, 1, 0, 9, 0, true},
    {"{MM}", DATE_MONTH, 2, 2, 1, 12, 0, false},
    {"{MMM}", DATE_MONTH, 3, 3, 1, 12, 0, true, months},
    {"{MM:roman}", DATE_MONTH, 1, 4, 1, 12, 0, true, numerals},
    {"{dd}", DATE_DAY, 2, 2, 1, 31, 0, false},
    {"{HH}", DATE_HOUR, 2, 2, 0, 23, 0, false},
    {"{fyyyy}", DATE_FISCAL_START, 4, 4, 0, 9999, 0, false},
    {"{fyy}", DATE_FISCAL_START, 2, 2, 0, 99, 0, false},
    {"{fyyyy_end}", DATE_FISCAL_END, 4, 4, 0, 9999, 0, false},
    {"{fyy_end}", DATE_FISCAL_END, 2, 2, 0, 99, 0, false},
    {"{Q}", DATE_QUARTER, 1, 1, 1, 4, 0, true},
    {"{ww}", DATE_WEEK, 2, 2, 1, 53, 0, true},
    {"{wyyyy}", DATE_WEEK_YEAR, 4, 4, 1, 9999, 0, true},
    {"{wyy}", DATE_WEEK_YEAR, 2, 2, 0, 99, 0, true},
    {"{DDD}", DATE_DAY_OF_YEAR, 3, 3, 1, 366, 0, true},
};

/* The whole year of an era has no zeros in front: 2026 is 115 in Taiwan. */
static bool era_at(const char *text, struct date_field *field)
{
    size_t letters = strspn(text + 1, "y");
    const char *sign = text + 1 + letters;
    if ((letters != 2 && letters != 4) || (*sign != '+' && *sign != '-'))
        return false;
    size_t digits = strspn(sign + 1, G_CSET_DIGITS);
    if (digits < 1 || digits > 4 || sign[1] == '0' || sign[1 + digits] != '}')
        return false;
    *field = letters == 2 ? fields[1] : (struct date_field){"", DATE_YEAR, 1, 5, 1, 2 * 9999};
    field->may_be_hidden = true;
    field->offset = (int)g_ascii_strtoll(sign, NULL, 10);
    g_strlcpy(field->spelling, text, letters + digits + sizeof "{+}");
    return true;
}

bool date_field_at(const char *text, struct date_field *field)
{
    if (*text != '{')
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (text[1] == fields[i].spelling[1] && g_str_has_prefix(text, fields[i].spelling)) {
            *field = fields[i];
            return true;
        }
    }
    return era_at(text, field);
}

const char *date_field_in(const char *text, struct date_field *field)
{
    while ((text = strchr(text, '{')) && !date_field_at(text, field))
        text++;
    return text;
}

int date_field_value(const struct date_field *field, const int date[DATE_PARTS])
{
    int value = date[field->part] + field->offset;
    if (!date_field_is_regular(field))
        return value;
    int span = 1;
    for (unsigned i = 0; i < field->longest; i++)
        span *= 10;
    return (value % span + span) % span;
}

struct date_text date_field_print(const struct date_field *field, int value)
{
    struct date_text printed = {""};
    if (field->names) {
        g_strlcpy(printed.text, field->names[CLAMP(value, field->min, field->max) - 1],
                  sizeof printed.text);
        return printed;
    }
    size_t digits = 1;
    for (int rest = value = MAX(value, 0); (rest /= 10) > 0;)
        digits++;
    for (size_t i = MAX(digits, field->shortest); i-- > 0; value /= 10)
        printed.text[i] = (char)('0' + value % 10);
    return printed;
}

int date_field_read(const struct date_field *field, const char *text, size_t length,
                    bool ignores_case)
{
    for (int value = 1; field->names && value <= field->max; value++) {
        const char *name = field->names[value - 1];
        if (strlen(name) == length &&
            (ignores_case ? g_ascii_strncasecmp : strncmp)(name, text, length) == 0)
            return value;
    }
    if (field->names || length < field->shortest || length > field->longest ||
        (length > field->shortest && *text == '0'))
        return -1;
    int value = 0;
    for (size_t i = 0; i < length; i++) {
        if (!g_ascii_isdigit(text[i]))
            return -1;
        value = value * 10 + (text[i] - '0');
    }
    return value >= field->min && value <= field->max ? value : -1;
}
