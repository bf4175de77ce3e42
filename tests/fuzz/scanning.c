#include "scanning.h"

#include "fuzz.h"

enum {
    FRAMING = 8
}; /* line ends and a header's start, which may follow the last byte allowed */

/* From a copy of the exact size, so that the sanitizer sees a read past the end. */
static enum scan scan_part(scan_fn *scan, const char *input, size_t length, struct words *words,
                           size_t *used)
{
    g_autofree char *copy = memcpy(g_malloc(MAX(length, 1)), input, length);
    return scan(copy, length, words, used);
}

static void check_words(const struct words *words)
{
    REQUIRE(words->count <= WORDS_MAX);
    const char *unused = words->space;
    for (size_t i = 0; i < words->count; i++) {
        const struct word *word = &words->items[i];
        REQUIRE(word->text >= unused);
        unused = word->text + strlen(word->text) + 1;
        REQUIRE(unused <= words->space + sizeof words->space);
        REQUIRE(!word->equals ||
                (word->equals >= word->text && word->equals < unused && *word->equals == '='));
    }
}

/* How TCP cuts the stream must not matter: less than a command waits, and more changes nothing. */
static void check_cuts(scan_fn *scan, const char *input, size_t length, enum scan outcome,
                       const struct words *whole)
{
    struct words words;
    size_t used = 0;
    REQUIRE(scan_part(scan, input, length / 2, &words, &used) == SCAN_MORE);
    REQUIRE(scan_part(scan, input, length - 1, &words, &used) == SCAN_MORE);
    REQUIRE(used == 0);
    REQUIRE(scan_part(scan, input, length, &words, &used) == outcome);
    REQUIRE(used == length && words.count == whole->count && words.crlf == whole->crlf);
    for (size_t i = 0; i < words.count; i++)
        REQUIRE(strcmp(words.items[i].text, whole->items[i].text) == 0);
}

void check_stream(scan_fn *scan, const char *input, size_t length,
                  void (*check)(const struct words *words, const char *bytes, size_t length))
{
    for (;;) {
        struct words words;
        size_t used = 0;
        words.problem = NULL;
        enum scan outcome = scan(input, length, &words, &used);
        if (outcome == SCAN_MORE) {
            REQUIRE(length <= COMMAND_MAX + FRAMING); /* or a client could fill the memory */
            return;
        }
        REQUIRE((outcome == SCAN_DONE) == !words.problem);
        if (outcome != SCAN_DONE && outcome != SCAN_INVALID)
            return;

        REQUIRE(used > 0 && used <= length && used <= COMMAND_MAX + FRAMING);
        REQUIRE(input[used - 1] == '\n');
        check_cuts(scan, input, used, outcome, &words);
        if (outcome == SCAN_DONE) {
            check_words(&words);
            check(&words, input, used);
        }
        input += used;
        length -= used;
    }
}
