/* An operator's edits of rows and of stored series, each followed by a draw that it may affect. */
#include "round.h"

static void draw_from(struct round *round, const struct row *row)
{
    struct draw draw =
        strchr(row->prefix, '{') ? random_draw(round) : plain_draw(round, row->tenant, row->prefix);
    try_draws(round, &draw, 1);
}

static void advance_row(struct round *round, int server, const void *context)
{
    const struct row *row = context;
    AUTO_REPLY reply =
        insist(round, server,
               text("advance %s sequence=%" PRId64, row_by_prefix(row), row->reached), 0, true);
    DEMAND(round, number_in(reply.value, "sequence") >= row->reached, "%s was not advanced",
           row->prefix);
}

void step_advance(struct round *round)
{
    struct row row;
    if (ONE_IN(round, 3) && random_row(round, &row)) {
        row.reached += random_below(round, 5);
        with_a_rival(round, random_server(round), &row, advance_row, &row);
        return;
    }
    struct draw draw = random_draw(round);
    const struct receipt *receipt = ONE_IN(round, 6) ? random_receipt(round) : NULL;
    if (receipt && strlen(receipt->last_code) <= 16)
        draw = plain_draw(round, receipt->draw.tenant, receipt->last_code);
    const char *command = text("advance %s sequence=%" PRId64, draw.target, random_counter(round));
    bool is_slip = !draw.series && is_near_miss(round, draw.target);
    AUTO_REPLY reply = insist(round, 0, command, is_slip ? OR(SEQ_INVALID) : 0, true);
    DEMAND(round, !is_slip || !reply.value, "the advance passed, though its dry run was refused");
    round->tally->near_misses += is_slip;
    try_draws(round, &draw, 1);
}

/* Beside a prefix that differs by trailing digits this needs force, and is refused. */
void step_change_a_width(struct round *round)
{
    struct row row;
    if (!random_row(round, &row))
        return;
    const char *command =
        text("update %s codeLength=%d", row_by_id(&row), 1 + random_below(round, 6));
    AUTO_REPLY reply = insist(round, random_server(round), command, OR(SEQ_WOULD_REPEAT), true);
    if (!reply.value)
        return;
    g_array_append_val(round->former_widths, row);
    round->tally->widths++;
    draw_from(round, &row);
}

/* Other servers' caches would go on above the lowered counter, which force allows. */
void step_force(struct round *round)
{
    struct row row;
    if (has_cache(round) || !random_row(round, &row) || row.reached == 0)
        return;
    bool deletes = ONE_IN(round, 3);
    int64_t sequence =
        deletes ? 0 : row.reached - 1 - random_below(round, (int)MIN(row.reached, 12));
    const char *command =
        deletes ? text("delete %s force=true", row_by_id(&row))
                : text("update %s version=%" PRId64 " sequence=%" PRId64 " force=true",
                       row_by_id(&row), row.version, sequence);
    /* A ledger forbids it. A repeat of one that did commit finds no such row or version. */
    unsigned excused = OR(SEQ_WOULD_REPEAT) | OR(SEQ_NOT_FOUND) | OR(SEQ_STALE_VERSION);
    AUTO_REPLY reply = insist(round, random_server(round), command, excused, true);
    g_autoptr(GArray) rows = rows_read(round);
    const struct row *is = rows_find(rows, row.tenant, row.prefix);
    bool was_done = deletes ? !is : is && is->reached == sequence;
    DEMAND(round, was_done || !reply.value, "the forced edit of %s changed nothing", row.prefix);
    if (!was_done)
        return;
    forgive_above(round, &row, sequence);
    cut_former_widths(round, &row, sequence);
    doubt_receipts(round);
    round->was_lowered = round->lowered_since_backup = true;
    round->tally->forced++;
    draw_from(round, &row);
}

/* A repeat of a rewind that did commit is invalid, and so is one without a ledger. */
static void rewind_row(struct round *round, int server, const void *context)
{
    const struct row *row = context;
    const char *command =
        text("rewind %s sequence=%" PRId64 " reason=mistake", row_by_prefix(row), row->reached);
    AUTO_REPLY reply = insist(round, server, command, OR(SEQ_WOULD_REPEAT) | OR(SEQ_INVALID), true);
    if (reply.value)
        cut_former_widths(round, row, row->reached);
    round->was_lowered = round->lowered_since_backup = true;
    round->tally->rewinds += reply.value != NULL;
}

/* A rewind excuses no repeat, so it must be refused where it goes back over a draw. */
void step_rewind(struct round *round)
{
    struct row row;
    if (!random_row(round, &row))
        return;
    struct row jumped = row;
    jumped.reached += 1 + random_below(round, 20);
    if (!ONE_IN(round, 4))
        advance_row(round, random_server(round), &jumped);
    row.reached += 1 - random_below(round, (int)MIN(row.reached + 2, 4));
    with_a_rival(round, random_server(round), &row, rewind_row, &row);
    draw_from(round, &row);
}

/* Only server 0 defines, so that it always knows the present definition. */
void step_define(struct round *round)
{
    int tenant = random_tenant(round);
    int index = random_below(round, SERIES);
    struct series *series = &round->stored[tenant][index];
    const char *name = text("%s name=stored%d", tenant_word(tenant), index);
    AUTO_REPLY before = look(round, 0, text("series_info %s", name));
    bool is_new = !series->pattern;
    *series = random_series(round, is_new ? &round->in_file[index] : series);
    series->was_edited = !is_new;
    const char *command =
        text("define %s pattern=%s start=%" PRId64 " ledger=%s %s %s %s", name, series->pattern,
             series->start, series->ledger ? "true" : "false",
             series->restart ? text("restart=%s", series->restart) : "unset=restart",
             strstr(series->pattern, "{v}") ? "vars.v=*" : "",
             before.value ? text("version=%s", pick(before.value, "version")) : "");
    /* A repeat of one that did commit has an old version, or none. */
    unsigned excused = round->has_faults ? OR(SEQ_STALE_VERSION) | OR(SEQ_NO_VERSION) : 0;
    seq_result_free(insist(round, 0, command, excused, true).value);
    doubt_receipts(round);
    round->stored_since_backup = true;
    round->tally->edits++;
}
