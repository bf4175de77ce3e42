#include "resp/frame.h"

#include <string.h>

struct cursor {
    const char *start;
    const char *at;
    const char *end;
    struct words *words;
};

static enum scan refuse(struct words *words, enum scan scan)
{
    words->problem = scan == SCAN_TOO_LARGE ? "a command has at most 4096 bytes and 64 words"
                                            : "expected an array of bulk strings";
    return scan;
}

static enum scan read_line_end(struct cursor *cursor)
{
    for (const char *expected = "\r\n"; *expected; expected++) {
        if (cursor->at == cursor->end)
            return SCAN_MORE;
        if (*cursor->at++ != *expected)
            return refuse(cursor->words, SCAN_BROKEN);
    }
    return SCAN_DONE;
}

/* Reads `mark`, a number up to `max`, and CRLF. */
static enum scan read_header(struct cursor *cursor, char mark, size_t max, size_t *number)
{
    if (cursor->at == cursor->end)
        return SCAN_MORE;
    if (*cursor->at++ != mark)
        return refuse(cursor->words, SCAN_BROKEN);
    const char *digits = cursor->at;
    for (*number = 0; cursor->at < cursor->end && g_ascii_isdigit(*cursor->at); cursor->at++) {
        *number = *number * 10 + (size_t)(*cursor->at - '0');
        if (*number > max || cursor->at - cursor->start >= COMMAND_MAX)
            return refuse(cursor->words, SCAN_TOO_LARGE);
    }
    if (cursor->at == digits && cursor->at < cursor->end)
        return refuse(cursor->words, SCAN_BROKEN);
    return read_line_end(cursor);
}

static enum scan read_bulk(struct cursor *cursor, char **space)
{
    size_t length = 0;
    enum scan scan = read_header(cursor, '$', COMMAND_MAX, &length);
    if (scan != SCAN_DONE)
        return scan;
    if ((size_t)(cursor->at - cursor->start) + length > COMMAND_MAX)
        return refuse(cursor->words, SCAN_TOO_LARGE);
    if ((size_t)(cursor->end - cursor->at) < length)
        return SCAN_MORE;

    char *text = *space;
    for (size_t i = 0; i < length; i++)
        text[i] = words_keep(cursor->at[i]);
    text[length] = '\0';
    cursor->words->items[cursor->words->count++] =
        (struct word){text, strchr(text, '='), cursor->at};
    cursor->at += length;
    *space += length + 1;
    return read_line_end(cursor);
}

enum scan frame_scan(const char *input, size_t length, struct words *words, size_t *used)
{
    if (length == 0 || *input != '*')
        return words_scan_line(input, length, words, used);

    struct cursor cursor = {input, input, input + length, words};
    char *space = words->space;
    size_t count = 0;
    words->count = 0;
    words->crlf = true;
    enum scan scan = read_header(&cursor, '*', WORDS_MAX, &count);
    while (scan == SCAN_DONE && words->count < count)
        scan = read_bulk(&cursor, &space);
    if (scan == SCAN_DONE)
        *used = (size_t)(cursor.at - input);
    return scan;
}
