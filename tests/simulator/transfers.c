/* Exports and imports. */
#include "round.h"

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

/* Often one that a series gives, so that the import has to make that series' row. */
static const char *prefix_to_import(struct round *round)
{
    const char *form = random_draw(round).form;
    int length = (int)strcspn(form, "{");
    bool is_plain = length > 0 && strcmp(form + length, "{n}") == 0;
    return is_plain ? text("%.*s", length, form) : random_prefix(round);
}

static void import_a_counter(struct round *round)
{
    const char *prefix = prefix_to_import(round);
    struct row row = {0, prefix, 4, random_counter(round)};
    if (is_near_miss(round, row_by_prefix(&row)))
        ORDER(round, 0, text("create %s codeLength=4", row_by_prefix(&row)), 0);
    bool has_width = ONE_IN(round, 2);
    const char *line =
        text("{\"type\":\"sequence\",\"prefix\":\"%s\",\"sequence\":%" PRId64 "%s}\n", row.prefix,
             row.reached, has_width ? ",\"codeLength\":4" : "");
    tell(round, "an import of %s", line);
    with_a_rival(round, random_server(round), &row, import, line);
    g_autoptr(GArray) rows = rows_read(round);
    const struct row *is = rows_find(rows, row.tenant, row.prefix);
    DEMAND(round, is && is->reached >= row.reached, "the import did not raise %s", row.prefix);
    if (has_width && is && is->width != row.width)
        g_array_append_val(round->former_widths, row);
}

static void import_the_export(struct round *round)
{
    g_autoptr(GArray) before = rows_read(round);
    tell(round, "the export is imported");
    callers_expect_import(round);
    import(round, random_server(round), round->export);
    g_clear_pointer(&round->export, g_free);
    if (!round->was_lowered && !round->was_restored && !round->had_cache)
        rows_demand_unmoved(round, before);
    round->widths_are_vague |= round->was_lowered || round->was_restored;
    memset(round->limits, 0, sizeof round->limits);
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
