/*
 * The simulator. Each round does random things to a few servers on an empty database. It fails, and
 * prints its seed and its steps, if:
 * - a code is printed twice, unless a forced edit or a limit in the manual allows that (codes.c);
 * - a counter skips numbers, and no restore, cache or lost reply explains it;
 * - a key gets another answer, or the ledger disagrees with what clients were told;
 * - a number leaves while its witness cannot be kept, or a restore undoes a limit or a series;
 * - an edited series does not go on with its count, reopens a period or audits too little
 * (bills.c);
 * - a gapless number is committed twice or out of order, or is left out (documents.c);
 * - a request is refused or held without a cause, or the advance that a refusal names is no help.
 */
#include "round.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const struct round *running;

/* Not safe in a signal handler, but the process is lost anyway and its seed matters more. */
static void report_abort(int number G_GNUC_UNUSED)
{
    if (running)
        fail(running, "the program crashed"); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void run_round(struct round *round, int seed, int steps, bool verbose)
{
    round->random = g_rand_new_with_seed((guint32)seed);
    g_autoptr(GString) history = round->history = g_string_new(NULL);
    tell(round, "--seed %d", seed);
    running = round;
    world_begin((guint32)seed, history);
    round_open(round);
    for (int step = 0; step < steps; step++)
        round_step(round);
    audit_all(round);
    if (world_is_simulated)
        callers_finish(round);
    round_close(round);
    world_end();
    running = NULL;
    if (verbose)
        print_history(round);
    g_rand_free(round->random);
    folder_remove(round->folder);
    fake_drop_texts();
}

int main(int argc, char **argv)
{
    int seed = 1;
    int rounds = 1;
    int seconds = 0;
    int steps = 50;
    gboolean verbose = FALSE;
    static struct options options;
    const GOptionEntry entries[] = {
        {"seed", 0, 0, G_OPTION_ARG_INT, &seed, "Of the first round; the others count on", "N"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "How many; only one with --backend", "N"},
        {"seconds", 0, 0, G_OPTION_ARG_INT, &seconds, "Go on with more rounds for so long", "N"},
        {"steps", 0, 0, G_OPTION_ARG_INT, &steps, "In each round", "N"},
        {"verbose", 0, 0, G_OPTION_ARG_NONE, &verbose, "Print the steps of every round", NULL},
        {"no-witness", 0, 0, G_OPTION_ARG_NONE, &options.without_witness, "Turn it off", NULL},
        {"no-restores", 0, 0, G_OPTION_ARG_NONE, &options.without_restores, "Make none", NULL},
        {"no-overlap-guard", 0, 0, G_OPTION_ARG_NONE, &options.without_overlap_guard, "Turn it off",
         NULL},
        {"no-excuses", 0, 0, G_OPTION_ARG_NONE, &options.without_excuses,
         "Fail even for a repeat that the manual lists as a limit", NULL},
        {"only-races", 0, 0, G_OPTION_ARG_NONE, &options.only_races,
         "Do nothing but let two servers race for a row", NULL},
        {"only-repeats", 0, 0, G_OPTION_ARG_NONE, &options.only_repeats,
         "Fail only for a code that is printed twice", NULL},
        {"backend", 0, 0, G_OPTION_ARG_STRING, &options.backend,
         "An empty database to use; only for simulator-threads", "YAML"},
        {NULL}};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) ||
        (options.backend && (rounds > 1 || seconds > 0 || world_is_simulated))) {
        fputs("Wrong usage; see --help.\n", stderr);
        return 2;
    }
    if (g_file_test("/dev/shm", G_FILE_TEST_IS_DIR))
        g_setenv("TMPDIR", "/dev/shm", FALSE);
    signal(SIGABRT, report_abort);
    signal(SIGTRAP, report_abort);
    signal(SIGSEGV, report_abort);

    struct tally tally = {0};
    time_t end = time(NULL) + seconds;
    for (; tally.rounds < rounds || time(NULL) < end; tally.rounds++)
        run_round(&(struct round){.options = &options, .tally = &tally}, seed++, steps, verbose);
#define PRINT(name) printf(#name "=%" PRId64 " ", tally.name);
    EVENTS(PRINT)
    putchar('\n');
    return EXIT_SUCCESS;
}
