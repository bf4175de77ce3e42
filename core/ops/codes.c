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
    codes->form =
        (struct code_form){arena_strdup(&codes->texts, answer->form.head),
                           arena_strdup(&codes->texts, answer->form.tail), answer->form.width};
    codes->first = answer->first;
    codes->count = answer->count;
    return codes;
}

const char *codes_next(struct seq_codes *codes)
{
    if (codes->done == codes->count)
        return NULL;
    arena_clear(&codes->code);
    codes->code = (struct arena){(char *)codes->space, sizeof codes->space, NULL};
    return code_format(&codes->code, &codes->form, codes->first + codes->done++);
}

void codes_free(struct seq_codes *codes)
{
    if (!codes)
        return;
    arena_clear(&codes->texts);
    arena_clear(&codes->code);
    g_free(codes);
}
