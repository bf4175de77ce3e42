#include "base/date_field.h"

#include <glib.h>

static const struct date_field fields[] = {
    {"{yyyy}", DATE_YEAR, 4},
    {"{yy}", DATE_YEAR, 2},
    {"{MM}", DATE_MONTH, 2},
    {"{dd}", DATE_DAY, 2},
    {"{HH}", DATE_HOUR, 2},
    {"{fyyyy}", DATE_FISCAL_START, 4},
    {"{fyy}", DATE_FISCAL_START, 2},
    {"{fyyyy_end}", DATE_FISCAL_END, 4},
    {"{fyy_end}", DATE_FISCAL_END, 2},
};

const struct date_field *date_field_at(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (g_str_has_prefix(text, fields[i].spelling))
            return &fields[i];
    return NULL;
}
