#include "ops/codes.h"

struct seq_codes {
    struct arena texts; /* of the form */
    struct code_form form;
    int64_t first;
    int64_t count;
    int64_t done;
    struct arena code;
    int64_t space[16]; /* enough of an arena for the usual code */
};

struct seq_codes *codes_new(const struct answer *answer)
{
    struct seq_codes *codes = g_new0(struct seq_codes, 1);
    codes->form = code_form_copy(&codes->texts, &answer->form);
    codes->first = answer->first;
    codes->count = answer->count;
    return codes;
}

static const char *print(struct seq_codes *codes, int64_t number)
{
    arena_clear(&codes->code);
    codes->code = (struct arena){(char *)codes->space, sizeof codes->space, NULL};
    return code_format(&codes->code, &codes->form, number);
}

const char *codes_next(struct seq_codes *codes)
{
    return codes->done < codes->count ? print(codes, codes->first + codes->done++) : NULL;
}

size_t codes_measure(struct seq_codes *codes, const char **first)
{
    int64_t last = codes->first + (codes->count - 1);
    *first = print(codes, codes->first);
    size_t bytes = strlen(*first) * (size_t)codes->count;
    for (int64_t digits = code_digits(codes->first, codes->form.width);
         !codes->form.counter && code_largest(digits) < last; digits++)
        bytes += (size_t)(last - code_largest(digits)); /* these have one digit more */
    return bytes;
}

void codes_free(struct seq_codes *codes)
{
    if (!codes)
        return;
    arena_clear(&codes->texts);
    arena_clear(&codes->code);
    g_free(codes);
}
