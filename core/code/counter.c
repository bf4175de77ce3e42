#include "code/counter.h"

#include "base/error.h"
#include "code/scramble.h"

#include <string.h>

const char *counter_alphabet(char place)
{
    return place == '#'   ? G_CSET_DIGITS
           : place == 'A' ? G_CSET_A_2_Z
                          : "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
}

static bool refuse(struct seq_error *error, const char *expected)
{
    return error && error_set(error, "expected %s", expected);
}

static bool read_mask(const char *text, struct counter *counter, struct seq_error *error)
{
    int64_t codes = 1;
    counter->length = strspn(text, "#AX");
    for (size_t i = 0; i < counter->length; i++)
        if (__builtin_mul_overflow(codes, (int64_t)strlen(counter_alphabet(text[i])), &codes))
            return refuse(error, "a mask with fewer codes than 64 bits can count");
    memcpy(counter->mask, text, counter->length);
    counter->largest = codes - 1;
    return counter->length > 0 ||
           refuse(error,
                  "{n:WIDTH} with a width from 1 to 32, or a mask of #, A and X such as {n:AA###}");
}

static bool refuse_for_want_of_word(const struct counter *counter, struct seq_error *error)
{
    char word[9] = "";
    for (size_t i = 0; error && i < sizeof word - 1; i++)
        word[i] = g_ascii_tolower(counter_alphabet('X')[g_random_int_range(0, 32)]);
    return error && error_set(error,
                              "expected a word of letters and digits to scramble with, which must "
                              "never change; for example {n:%s" SCRAMBLE_OPTION "%s}",
                              counter->mask, word);
}

bool counter_at(const char *text, struct counter *counter, struct seq_error *error)
{
    *counter = (struct counter){.spelt_length = strlen(CODE_COUNTER)};
    if (g_str_has_prefix(text, CODE_COUNTER))
        return true;
    if (!g_str_has_prefix(text, "{n:") || !read_mask(text + strlen("{n:"), counter, error))
        return false;

    const char *rest = text + strlen("{n:") + counter->length;
    counter->is_scrambled = g_str_has_prefix(rest, ":scramble");
    if (counter->is_scrambled) {
        size_t word =
            g_str_has_prefix(rest, SCRAMBLE_OPTION)
                ? strspn(rest + strlen(SCRAMBLE_OPTION), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS)
                : 0;
        if (word == 0 || rest[strlen(SCRAMBLE_OPTION) + word] != '}')
            return refuse_for_want_of_word(counter, error);
        if (counter->largest < SCRAMBLE_CODES_MIN - 1)
            return refuse(error,
                          "a mask of a million codes or more to scramble, such as ###### or XXXX");
        rest += strlen(SCRAMBLE_OPTION) + word;
    }
    counter->spelt_length = (size_t)(rest + 1 - text);
    return *rest == '}' ||
           refuse(error, "only #, A and X in a mask, and after it at most " SCRAMBLE_OPTION "WORD");
}

const char *counter_in(const char *text, struct counter *counter)
{
    struct counter unused;
    while ((text = strchr(text, '{')) && !counter_at(text, counter ? counter : &unused, NULL))
        text++;
    return text;
}

void counter_print(const struct counter *counter, int64_t number, char *characters)
{
    if (counter->is_scrambled)
        number = scramble(counter->secret, counter->largest, number, false);
    for (size_t i = counter->length; i-- > 0;) {
        const char *alphabet = counter_alphabet(counter->mask[i]);
        int64_t radix = (int64_t)strlen(alphabet);
        characters[i] = alphabet[number % radix];
        number /= radix;
    }
}

int64_t counter_read(const struct counter *counter, const char *characters, bool as_typed)
{
    int64_t number = 0;
    for (size_t i = 0; i < counter->length; i++) {
        const char *alphabet = counter_alphabet(counter->mask[i]);
        char character = characters[i];
        if (as_typed)
            character = g_ascii_toupper(character);
        if (as_typed && counter->mask[i] == 'X' && character && strchr("OIL", character))
            character = character == 'O' ? '0' : '1';
        const char *place = character ? strchr(alphabet, character) : NULL;
        if (!place)
            return -1;
        number = number * (int64_t)strlen(alphabet) + (place - alphabet);
    }
    return counter->is_scrambled ? scramble(counter->secret, counter->largest, number, true)
                                 : number;
}
