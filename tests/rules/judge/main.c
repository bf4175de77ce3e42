/*
 * The property test of "one code, one draw". Each round does random things on an empty database.
 * It fails, and prints its history, if a code is printed twice, if a draw is refused although no
 * other row counts as having printed one of its codes, or if the advance that a refusal names does
 * not clear it.
 */
#include "judge.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int seed = 1;
    int rounds = 1;
    int steps = 150;
    gboolean as_1_0 = FALSE;
    g_autofree char *backend = NULL;
    const GOptionEntry options[] = {
        {"seed", 0, 0, G_OPTION_ARG_INT, &seed, "Of the first round; the others count on", "N"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "How many; only one with --backend", "N"},
        {"steps", 0, 0, G_OPTION_ARG_INT, &steps, "In each round", "N"},
        {"as-1.0", 0, 0, G_OPTION_ARG_NONE, &as_1_0, "Use nothing that release 1.0 lacks", NULL},
        {"backend", 0, 0, G_OPTION_ARG_STRING, &backend, "An empty database to use", "YAML"},
        {NULL}};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || (backend && rounds > 1)) {
        fputs("Wrong usage; see --help.\n", stderr);
        return 2;
    }

    struct tally tally = {0};
    for (int i = seed; i < seed + rounds; i++) {
        g_autoptr(GRand) random = g_rand_new_with_seed((guint32)i);
        struct round round = {
            .random = random, .as_1_0 = as_1_0, .backend = backend, .tally = &tally};
        round_open(&round);
        g_string_prepend(round.history, text("--seed %d\n", i));
        for (int step = 0; step < steps; step++)
            round_step(&round);
        round_close(&round);
    }
    printf(
        "codes=%d refusals=%d advices=%d groups=%d widths=%d edits=%d reopenings=%d restores=%d\n",
        tally.codes, tally.refusals, tally.advices, tally.groups, tally.widths, tally.edits,
        tally.reopenings, tally.restores);
    return EXIT_SUCCESS;
}
