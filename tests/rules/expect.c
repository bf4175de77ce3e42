/* Holding replies against what a test expects, with failures that point at the test's own line. */
#include "rig.h"

static void fail_at(const char *file, int line, const char *command, const char *complaint)
{
    print_error("%s: %s\n", command, complaint);
    _fail(file, line);
}

static const char *describe(const struct reply *reply)
{
    return reply->status == SEQ_OK
               ? text("ok %s", pick(reply->value, ""))
               : text("%s (%s)", seq_status_name(reply->status), reply->error.message);
}

const char *expect_success(const char *command, const char *path, const char *file, int line)
{
    const struct reply *reply = run(command);
    if (reply->status != SEQ_OK)
        fail_at(file, line, command, describe(reply));
    return pick(reply->value, path);
}

/* Returns NULL if the reply has all the parts. */
static const char *find_difference(const struct reply *reply, const char *parts)
{
    if (reply->status != SEQ_OK)
        return describe(reply);
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(parts, NULL, &words, NULL))
        return "the expected parts cannot be split";
    for (char **word = words; *word; word++) {
        g_auto(GStrv) sides = g_strsplit(*word, "=", 2);
        const char *found = pick(reply->value, sides[0]);
        if (g_strcmp0(found, sides[1]) != 0)
            return text("expected %s, but it is %s in %s", *word, found, describe(reply));
    }
    return NULL;
}

void expect_parts(const char *command, const char *parts, bool waits, const char *file, int line)
{
    int64_t end = g_get_monotonic_time() + (waits ? PATIENCE : 0);
    for (const char *difference; (difference = find_difference(run(command), parts));) {
        if (g_get_monotonic_time() >= end)
            fail_at(file, line, command, difference);
        g_usleep(500);
    }
}

void expect_refusal(const char *command, const char *const *words, const char *file, int line)
{
    const struct reply *reply = run(command);
    for (const char *const *word = words; *word; word++) {
        bool met = word == words ? strcmp(seq_status_name(reply->status), *word) == 0
                                 : strstr(reply->error.message, *word) != NULL;
        if (!met)
            fail_at(file, line, command, text("expected \"%s\" in %s", *word, describe(reply)));
    }
}

void expect_within(const char *whole, const char *part, const char *file, int line)
{
    if (!strstr(whole, part))
        fail_at(file, line, whole, text("expected it to hold \"%s\"", part));
}
