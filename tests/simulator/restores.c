/* Backups and restores, exports and imports, and what the manual has the operator do then. */
#include "round.h"

void drop_backup(struct round *round)
{
    if (round->backup)
        fake_table_clear(round->backup);
    g_clear_pointer(&round->backup, g_free);
}

static void back_up(struct round *round)
{
    drop_backup(round);
    round->backup = g_new(struct fake_table, 1);
    *round->backup = fake_copy(fake_named("main"));
    memset(round->wrote_since_backup, 0, sizeof round->wrote_since_backup);
    round->stored_since_backup = false;
    tell(round, "a backup is made");
}

/* Draws again as some recent clients did, since their rows are those that went back. */
static void draw_again(struct round *round)
{
    for (int left = 1 + random_below(round, 4); left > 0 && round->receipts->len > 0; left--) {
        const struct receipt *receipt = random_receipt(round);
        struct draw draw = receipt->may_be_lost && strstr(receipt->command, "series=")
                               ? random_draw(round)
                               : receipt->draw;
        draw.server = strstr(draw.target, "series=stored") ? draw.server : random_server(round);
        try_draws(round, &draw, 1);
    }
}

static bool run_recover(struct round *round, int server, const char *margin)
{
    tell(round, "recover runs beside server %d, %s a margin", server, margin ? "with" : "without");
    return server_recover(config_of(round, server), margin);
}

/* The first run holds the backend, the servers add their marks, and the next run lifts the hold. */
static void recover(struct round *round)
{
    int server = random_server(round);
    fault_arm(round, NO_SERVER, false);
    bool is_done = run_recover(round, server, NULL);
    fault_disarm(round);
    if (is_done || run_recover(round, server, NULL))
        return;
    pass_time(round, SECONDS(1));
    if (run_recover(round, server, NULL))
        return;
    DEMAND(round, !round->has_marks[server] || round->has_lost_a_witness,
           "recover fails though every witness was heard");
    DEMAND(round, run_recover(round, server, "0"), "recover fails with a margin");
}

/* A server that has written nothing since the backup misses nothing, and so cannot know. */
static bool will_be_noticed(const struct round *round)
{
    bool all_wrote = true;
    for (int i = 0; i < round->server_count; i++)
        all_wrote &= round->wrote_since_backup[i];
    return all_wrote || round->witness_of[0] == round->witness_of[1];
}

static void restore(struct round *round)
{
    bool stops = ONE_IN(round, 2);
    for (int i = 0; stops && i < round->server_count; i++)
        stop_server(round, i);
    round->widths_are_vague |= round->former_widths->len > 0 || round->was_lowered;
    g_autoptr(GArray) lost = rows_read(round);
    if (round->widths_are_vague)
        g_array_append_vals(round->former_widths, lost->data, lost->len);
    fake_restore(fake_named("main"), round->backup);
    tell(round, "the backup is restored");
    round->is_recovering = round->was_restored = true;
    for (int i = 0; stops && i < round->server_count; i++)
        start_server(round, i);

    if (will_be_noticed(round) || round->options->without_witness)
        draw_again(round);
    if (lists_several_witnesses(round) || ONE_IN(round, 4))
        recover(round);
    pass_time(round, SECONDS(2));
    round->is_recovering = false;
    draw_again(round);
    doubt_receipts(round);
    memset(round->wrote_since_backup, 0, sizeof round->wrote_since_backup);
    round->tally->restores++;
}

/* A restore would lose the series that were stored since the backup. */
void step_back_up_or_restore(struct round *round)
{
    if (!round->backup || round->stored_since_backup || ONE_IN(round, 5))
        back_up(round);
    else if (!round->options->without_restores)
        restore(round);
}

static void import(struct round *round, int server, const void *lines)
{
    const char *file = text("%s/import.jsonl", round->folder);
    write_file(round, file, lines);
    fault_arm(round, NO_SERVER, true);
    bool succeeded = server_import(config_of(round, server), file);
    if (fault_disarm(round) && !succeeded)
        succeeded = server_import(config_of(round, server), file);
    /* After a restore, the ledger may have other entries for the export's numbers. */
    DEMAND(round, succeeded || round->was_restored, "the import failed");
    round->tally->imports += succeeded;
}

static void import_a_counter(struct round *round)
{
    struct row row = {0, random_prefix(round), 4, random_counter(round)};
    const char *line = text("{\"type\":\"sequence\",\"prefix\":\"%s\",\"sequence\":%" PRId64 "}\n",
                            row.prefix, row.reached);
    tell(round, "an import of %s", line);
    with_a_rival(round, random_server(round), &row, import, line);
    g_autoptr(GArray) rows = rows_read(round);
    const struct row *is = rows_find(rows, row.tenant, row.prefix);
    DEMAND(round, is && is->reached >= row.reached, "the import did not raise %s", row.prefix);
    if (is && is->width != row.width)
        g_array_append_val(round->former_widths, row);
}

static void import_the_export(struct round *round)
{
    g_autoptr(GArray) before = rows_read(round);
    tell(round, "the export is imported");
    import(round, random_server(round), round->export);
    g_clear_pointer(&round->export, g_free);
    if (!round->was_lowered && !round->was_restored && !round->had_cache)
        rows_demand_unmoved(round, before);
    round->widths_are_vague |= round->was_lowered;
}

void step_export_or_import(struct round *round)
{
    if (ONE_IN(round, 3)) {
        import_a_counter(round);
    } else if (round->export) {
        import_the_export(round);
    } else {
        tell(round, "an export is made");
        round->export = server_export(config_of(round, random_server(round)));
        DEMAND(round, round->export, "the export failed");
    }
}
