/* A command as words, and reading one from a line of text. Pure. */
#ifndef SEQ_COMMON_WORDS_H
#define SEQ_COMMON_WORDS_H

#include <glib.h>
#include <stdbool.h>

enum {
    COMMAND_MAX = 4096, /* bytes, without the line's end */
    WORDS_MAX = 64,
};

struct word {
    char *text;
    char *equals;     /* the "=" in it that makes it an option, or NULL */
    const char *sent; /* of a word that came with its length: its bytes in the input; or NULL */
};

/* A NUL would cut a word short. It becomes 0xFF, which no parameter's check lets pass. */
static inline char words_keep(char c)
{
    return (char)(c ? c : '\xFF');
}

/* Owns its text. */
struct words {
    size_t count;
    struct word items[WORDS_MAX];
    bool crlf;           /* how the command ended */
    const char *problem; /* static; after any scan but the first two */
    char space[COMMAND_MAX + WORDS_MAX + 1];
};

enum scan {
    SCAN_DONE,
    SCAN_MORE,    /* the command is not all there yet */
    SCAN_INVALID, /* this command is bad, but the next can be read */
    /* After these, no more can be read. */
    SCAN_BROKEN,
    SCAN_TOO_LARGE,
    SCAN_FOREIGN, /* a browser was sent here; it gets no answer */
};

/* Reads the first command of `input`, and sets `used` to its length if it is whole. */
typedef enum scan scan_fn(const char *input, size_t length, struct words *words, size_t *used);

scan_fn words_scan_line;

/* Appends `text` on one line, with a space for each control character. It must be valid UTF-8. */
void words_append_text(GString *out, const char *text);

/* The same as one word, in quotes if it needs them. */
void words_append_word(GString *out, const char *text);

#endif
