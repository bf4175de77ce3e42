#include "code/check_digit.h"

#include <glib.h>
#include <stdbool.h>

/* From the right, every other digit counts as `weighted` says, starting with the last. */
static unsigned alternating(const char *text, size_t length, const unsigned weighted[10])
{
    unsigned sum = 0;
    for (bool weighs = true; length-- > 0;) {
        if (!g_ascii_isdigit(text[length]))
            continue;
        unsigned digit = (unsigned)(text[length] - '0');
        sum += weighs ? weighted[digit] : digit;
        weighs = !weighs;
    }
    return (10 - sum % 10) % 10;
}

static unsigned luhn(const char *text, size_t length)
{
    static const unsigned doubled_digit_sums[] = {0, 2, 4, 6, 8, 1, 3, 5, 7, 9};
    return alternating(text, length, doubled_digit_sums);
}

static unsigned gs1(const char *text, size_t length)
{
    static const unsigned tripled[] = {0, 3, 6, 9, 12, 15, 18, 21, 24, 27};
    return alternating(text, length, tripled);
}

/* ISO 7064 MOD 97-10, where a letter stands for two digits: A is 10. */
static unsigned mod97(const char *text, size_t length)
{
    unsigned rest = 0;
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_isdigit(text[i]))
            rest = (rest * 10 + (unsigned)(text[i] - '0')) % 97;
        else if (g_ascii_isalpha(text[i]))
            rest = (rest * 100 + 10 + (unsigned)(g_ascii_toupper(text[i]) - 'A')) % 97;
    }
    return 98 - rest * 100 % 97;
}

/* As in a Belgian structured communication. */
static unsigned be97(const char *text, size_t length)
{
    unsigned rest = 0;
    for (size_t i = 0; i < length; i++)
        if (g_ascii_isdigit(text[i]))
            rest = (rest * 10 + (unsigned)(text[i] - '0')) % 97;
    return rest > 0 ? rest : 97;
}

const struct check_digit *check_digit_at(const char *text)
{
    static const struct check_digit checks[] = {{"{check:luhn}", 1, luhn},
                                                {"{check:gs1}", 1, gs1},
                                                {"{check:mod97}", 2, mod97},
                                                {"{check:be97}", 2, be97}};
    for (size_t i = 0; *text == '{' && i < G_N_ELEMENTS(checks); i++)
        if (g_str_has_prefix(text, checks[i].spelling))
            return &checks[i];
    return NULL;
}

void check_digit_print(const struct check_digit *check, const char *code, size_t length,
                       char *digits)
{
    unsigned value = check->value(code, length);
    for (size_t i = check->digits; i-- > 0; value /= 10)
        digits[i] = (char)('0' + value % 10);
}
