#include "config/zone.h"

#include <stdbool.h>
#include <string.h>

static _Atomic unsigned generation;

void zone_reload(void)
{
    generation++;
}

unsigned zone_generation(void)
{
    return generation;
}

/* The folder also holds tables such as zone.tab. */
static bool is_zone_file(const char *path)
{
    g_autofree char *contents = NULL;
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           g_file_get_contents(path, &contents, NULL, NULL) && g_str_has_prefix(contents, "TZif");
}

GTimeZone *zone_open(const char *name)
{
    if (*name == '+' || *name == '-' || strcmp(name, "UTC") == 0 || strcmp(name, "Z") == 0)
        return g_time_zone_new_identifier(name);
    /* Each part of a zone's name starts with a capital, unlike `localtime`, the machine's zone. */
    if (!g_regex_match_simple("^(posix/)?[A-Z][\\w+-]*(/[A-Z][\\w+-]*)*$", name, 0, 0))
        return NULL;

    /*
     * GLib keeps the rules of a path for as long as anything refers to that zone. So each
     * generation spells the path in a way of its own.
     */
    const char *folder = g_getenv("TZDIR");
    g_autoptr(GString) path = g_string_new(folder ? folder : "/usr/share/zoneinfo");
    for (unsigned bits = generation; bits > 0; bits /= 2)
        g_string_append(path, bits % 2 ? "/." : "//.");
    g_string_append_printf(path, "/%s", name);
    return is_zone_file(path->str) ? g_time_zone_new_identifier(path->str) : NULL;
}
