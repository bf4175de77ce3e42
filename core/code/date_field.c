#include "code/date_field.h"

#include <glib.h>
#include <string.h>

static const struct date_field fields[] = {
    {"{yyyy}", DATE_YEAR, 4, 1, 9999, false},
    {"{yy}", DATE_YEAR, 2, 0, 99, false},
    {"{MM}", DATE_MONTH, 2, 1, 12, false},
    {"{dd}", DATE_DAY, 2, 1, 31, false},
    {"{HH}", DATE_HOUR, 2, 0, 23, false},
    {"{fyyyy}", DATE_FISCAL_START, 4, 0, 9999, false},
    {"{fyy}", DATE_FISCAL_START, 2, 0, 99, false},
    {"{fyyyy_end}", DATE_FISCAL_END, 4, 0, 9999, false},
    {"{fyy_end}", DATE_FISCAL_END, 2, 0, 99, false},
    {"{Q}", DATE_QUARTER, 1, 1, 4, true},
    {"{ww}", DATE_WEEK, 2, 1, 53, true},
    {"{wyyyy}", DATE_WEEK_YEAR, 4, 1, 9999, true},
    {"{wyy}", DATE_WEEK_YEAR, 2, 0, 99, true},
    {"{DDD}", DATE_DAY_OF_YEAR, 3, 1, 366, true},
};

const struct date_field *date_field_at(const char *text)
{
    for (size_t i = 0; *text == '{' && i < G_N_ELEMENTS(fields); i++)
        if (text[1] == fields[i].spelling[1] && g_str_has_prefix(text, fields[i].spelling))
            return &fields[i];
    return NULL;
}

const char *date_field_in(const char *text)
{
    while ((text = strchr(text, '{')) && !date_field_at(text))
        text++;
    return text;
}
