/* What happens in a round: draws, and everything that might make them repeat a code. */
#include "round.h"

static void draw_alone(struct round *round)
{
    struct draw draw = random_draw(round);
    try_draws(round, &draw, 1);
}

static void draw_together(struct round *round)
{
    struct draw draws[LARGEST_GROUP];
    int count = 2 + random_below(round, LARGEST_GROUP - 1);
    const char *prefix = random_prefix(round);
    for (int i = 0; i < count; i++)
        draws[i] = ONE_IN(round, 2) ? plain_draw(round, 0, prefix) : random_draw(round);
    try_draws(round, draws, count);
    round->tally->groups++;
}

/* Two servers draw from one row at once: first while it is new, and then again. */
static void race_for_a_row(struct round *round)
{
    const char *prefix = text("R%d-", random_below(round, 1000));
    for (int i = 0; i < 2; i++) {
        struct draw draws[] = {plain_draw(round, 0, prefix), plain_draw(round, 0, prefix)};
        draws[1].server = (draws[0].server + 1) % round->server_count;
        try_draws(round, draws, G_N_ELEMENTS(draws));
    }
}

/* Makes a row whose next codes run into one that has been printed. */
static void aim_at_a_code(struct round *round)
{
    if (round->codes->len == 0)
        return;
    const char *code = round->codes->pdata[random_below(round, (int)round->codes->len)];
    int length = (int)strlen(code);
    int digits = 1 + random_below(round, 5);
    guint64 number = 0;
    if (digits >= length || length > 16 ||
        !g_ascii_string_to_unsigned(code + length - digits, 10, 1, G_MAXINT, &number, NULL))
        return;
    int tenant = random_tenant(round);
    struct draw draw = plain_draw(round, tenant, text("%.*s", length - digits, code));
    int below = (int)number - 1 - random_below(round, 3);
    ORDER(round, 0, text("create %s codeLength=%d sequence=%d", draw.target, digits, MAX(below, 0)),
          OR(SEQ_DUPLICATE));
    try_draws(round, &draw, 1);
}

static void reopen(struct round *round)
{
    for (int i = 0; i < round->server_count; i++)
        stop_server(round, i);
    if (ONE_IN(round, 2)) {
        round->rules = random_rules(round);
        round->rules_changed = true;
    }
    start_stopped_servers(round);
    round->tally->reopenings++;
}

static void edit_the_file(struct round *round)
{
    struct series *series = &round->in_file[random_below(round, SERIES)];
    *series = random_series(round, series);
    series->was_edited = true;
    doubt_receipts(round);
    reopen(round);
    round->tally->edits++;
}

/* Neither time nor a restart may move a counter, whatever goes wrong meanwhile. */
static void wait_or_restart(struct round *round)
{
    g_autoptr(GArray) before = rows_read(round);
    int server = random_server(round);
    if (ONE_IN(round, 2)) {
        pass_time(round, ONE_IN(round, 2) ? SECONDS(1) : SECONDS(61));
    } else {
        fault_arm(round, server, true);
        stop_server(round, server);
        start_server(round, server);
        fault_disarm(round);
    }
    if (!has_cache(round))
        rows_demand_unmoved(round, before);
}

void round_step(struct round *round)
{
    static const struct {
        void (*take)(struct round *round);
        int share;
        bool only_simulated;
    } steps[] = {
        {draw_alone, 16},
        {draw_together, 13},
        {aim_at_a_code, 10},
        {step_replay, 6},
        {step_confirm_or_void, 6},
        {step_advance, 7},
        {step_change_a_width, 5},
        {step_force, 3},
        {step_rewind, 4},
        {step_define, 3},
        {step_bills, 9},
        {reopen, 1},
        {edit_the_file, 2},
        {wait_or_restart, 4, true},
        {step_export_or_import, 3, true},
        {step_limit, 3, true},
        {step_change_a_witness, 3, true},
        {step_block_a_witness, 2, true},
        {step_recover_needlessly, 1, true},
        {step_callers, 11, true},
        {step_back_up_or_restore, 8, true},
    };
    if (round->options->only_races) {
        race_for_a_row(round);
        return;
    }
    int total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        total += steps[i].share;
    size_t i = 0;
    for (int lot = random_below(round, total); lot >= steps[i].share; i++)
        lot -= steps[i].share;
    if (world_is_simulated || !steps[i].only_simulated)
        steps[i].take(round);
}
