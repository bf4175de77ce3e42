#include "protocol.h"

#include <glib.h>
#include <string.h>

/* A success is one line that starts with the mark and ends in a digit. */
static enum reply judge_one_line(const char *input, const char *mark, const char **rest)
{
    const char *end = strstr(input, "\r\n");
    if (!end)
        return REPLY_INCOMPLETE;
    *rest = end + 2;
    return g_str_has_prefix(input, mark) && g_ascii_isdigit(end[-1]) ? REPLY_SUCCESS
                                                                     : REPLY_FAILURE;
}

static char *line_request(const char *prefix, const char *key)
{
    return key ? g_strdup_printf("NEXT %s key=%s\r\n", prefix, key)
               : g_strdup_printf("NEXT %s\r\n", prefix);
}

static char *line_command(const char *words)
{
    return g_strconcat(words, "\r\n", NULL);
}

static enum reply line_judge(const char *input, const char **rest)
{
    return judge_one_line(input, "OK ", rest);
}

static char *resp_command(const char *words)
{
    g_auto(GStrv) list = g_strsplit(words, " ", 0);
    GString *array = g_string_new(NULL);
    g_string_printf(array, "*%u\r\n", g_strv_length(list));
    for (char **word = list; *word; word++)
        g_string_append_printf(array, "$%zu\r\n%s\r\n", strlen(*word), *word);
    return g_string_free(array, FALSE);
}

static char *resp_request(const char *prefix, const char *key)
{
    g_autofree char *words = g_strconcat("INCR ", prefix, NULL);
    return key ? NULL : resp_command(words);
}

/* A number, or a code as a bulk string, whose length has a line to itself. */
static enum reply resp_judge(const char *input, const char **rest)
{
    if (input[0] != '$' || input[1] == '-')
        return judge_one_line(input, ":", rest);
    enum reply length = judge_one_line(input, "$", rest);
    return length == REPLY_SUCCESS ? judge_one_line(*rest, "", rest) : length;
}

static char *http_request(const char *prefix, const char *key)
{
    g_autofree char *body = key ? g_strdup_printf("{\"prefix\":\"%s\",\"key\":\"%s\"}", prefix, key)
                                : g_strdup_printf("{\"prefix\":\"%s\"}", prefix);
    return g_strdup_printf("POST /micro-seq/sequence/next HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                           "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                           strlen(body), body);
}

static enum reply http_judge(const char *input, const char **rest)
{
    static const char length_header[] = "\r\nContent-Length:";
    const char *body = strstr(input, "\r\n\r\n");
    if (!body)
        return REPLY_INCOMPLETE;
    body += 4;
    const char *header = strstr(input, length_header);
    if (!header || header > body)
        return REPLY_FAILURE;
    size_t length = g_ascii_strtoull(header + strlen(length_header), NULL, 10);
    if (strnlen(body, length) < length)
        return REPLY_INCOMPLETE;
    *rest = body + length;
    return g_str_has_prefix(input, "HTTP/1.1 200 ") && g_str_has_prefix(body, "{\"code\":200,")
               ? REPLY_SUCCESS
               : REPLY_FAILURE;
}

const struct protocol *protocol_find(const char *name)
{
    static const struct protocol protocols[] = {
        {"line", line_request, line_command, line_judge},
        {"resp", resp_request, resp_command, resp_judge},
        {"http", http_request, NULL, http_judge},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++)
        if (strcmp(protocols[i].name, name) == 0)
            return &protocols[i];
    return NULL;
}
