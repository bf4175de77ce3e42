/* RESP: any bytes scan safely, and an array that is accepted says just what was read from it. */
#include "fuzz.h"
#include "scanning.h"

#include "resp/frame.h"

/* Returns what follows the header. */
static const char *check_header(const char *at, char mark, size_t number)
{
    char *end = NULL;
    REQUIRE(at[0] == mark && g_ascii_isdigit(at[1]));
    REQUIRE(g_ascii_strtoull(at + 1, &end, 10) == number);
    REQUIRE(memcmp(end, "\r\n", 2) == 0);
    return end + 2;
}

static void check_frame(const struct words *words, const char *bytes, size_t length)
{
    if (*bytes != '*')
        return; /* an inline command, which is the line target's matter */
    const char *at = check_header(bytes, '*', words->count);
    for (size_t i = 0; i < words->count; i++) {
        const char *text = words->items[i].text;
        REQUIRE(words->items[i].equals == strchr(text, '='));
        for (at = check_header(at, '$', strlen(text)); *text; text++, at++)
            REQUIRE(*text == (*at ? *at : '\xFF'));
        REQUIRE(memcmp(at, "\r\n", 2) == 0);
        at += 2;
    }
    REQUIRE(at == bytes + length);
}

/* Any bytes fit in a bulk string, up to the limit. */
static void check_as_argument(const char *bytes, size_t length)
{
    g_autoptr(GString) frame = g_string_new(NULL);
    g_string_printf(frame, "*2\r\n$4\r\nNEXT\r\n$%zu\r\n", length);
    g_string_append_len(frame, bytes, (gssize)length);
    bool fits = frame->len <= COMMAND_MAX;
    g_string_append(frame, "\r\n");

    struct words words;
    size_t used = 0;
    REQUIRE(frame_scan(frame->str, frame->len, &words, &used) ==
            (fits ? SCAN_DONE : SCAN_TOO_LARGE));
    if (fits)
        check_frame(&words, frame->str, used);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_stream(frame_scan, (const char *)data, size, check_frame);
    check_as_argument((const char *)data, size);
    return 0;
}
