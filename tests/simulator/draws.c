/* Sending draws, and holding each answer against all that has been printed. */
#include "round.h"

/* A draw under way. */
struct call {
    struct draw draw;
    const char *command;
    struct reply reply;
    const char *prefix; /* of its row; NULL if that does not exist or cannot be known */
    bool has_key;
    bool is_owned; /* its row, by a series */
};

static void send_draw(struct round *round, struct call *call, const struct draw *draw)
{
    *call = (struct call){.draw = *draw, .has_key = ONE_IN(round, 3)};
    call->command =
        text("generate %s %s size=%" PRId64 " %s", draw->target, draw->extras, draw->size,
             call->has_key ? text("key=%u", g_rand_int(round->random)) : "");
    server_send(round->servers[draw->server], call->command, &call->reply);
}

static void keep_receipt(struct round *round, const struct call *call)
{
    const struct draw *draw = &call->draw;
    const struct seq_value *codes = call->reply.value;
    if (codes->count == 0 || !call->prefix)
        return;
    struct receipt receipt = {.draw = *draw,
                              .command = call->command,
                              .prefix = call->prefix,
                              .codes = call->has_key ? pick(codes, "") : NULL,
                              .last_code = fake_intern(codes->items[codes->count - 1].text),
                              .has_key = call->has_key,
                              .has_entry = draw->ledger ||
                                           (strstr(round->rules, "ledger") && !has_cache(round))};
    g_array_append_val(round->receipts, receipt);
    if (receipt.has_entry)
        demand_entry(round, &receipt);
}

/*
 * A stale series may lack a variable that the series has since dropped, or the reverse. Until a
 * restore is repaired, a stored series may be stale on any server, or missing.
 */
static unsigned excuses_for(const struct round *round, const struct draw *draw)
{
    bool may_be_lost = round->is_recovering && strstr(draw->target, "series=stored");
    return OR(SEQ_OVERLAP) | (draw->may_be_stale ? OR(SEQ_INVALID) : 0) |
           (may_be_lost ? OR(SEQ_INVALID) | OR(SEQ_NOT_FOUND) : 0) |
           (may_be_held(round) ? OR(SEQ_WOULD_REPEAT) : 0);
}

/* As a client should, this repeats a draw with a key that has met trouble. */
static void receive(struct round *round, struct call *call, bool was_disturbed)
{
    const struct draw *draw = &call->draw;
    struct reply *reply = &call->reply;
    unsigned excused = excuses_for(round, draw);
    tell_reply(round, draw->server, call->command, reply);
    DEMAND(round, OR(reply->status) & (OR(SEQ_OK) | excused | (was_disturbed ? TROUBLE : 0)),
           "%s was refused: %s", call->command, reply->error.message);
    if (call->has_key && (OR(reply->status) & TROUBLE))
        *reply = ask(round, draw->server, call->command, excused);
    round->tally->holds += reply->status == SEQ_WOULD_REPEAT;
    round->was_noticed |= reply->status == SEQ_WOULD_REPEAT;
    if (reply->value)
        record_codes(round, draw, reply->value);
}

static void find_row(struct round *round, struct call *call)
{
    if (call->draw.may_be_stale)
        return;
    AUTO_REPLY info = look(round, 0, text("info %s", call->draw.target));
    call->prefix = info.value ? pick(info.value, "prefix") : NULL;
    const struct seq_value *owners = info.value ? seq_member(info.value, "series") : NULL;
    call->is_owned = owners && owners->kind == SEQ_TEXT && *owners->text;
    DEMAND(round, info.value || !call->reply.value || round->is_recovering,
           "%s has no row after its draw", call->draw.target);
}

/* The counter must have risen by what was handed out, and at most by what may have been lost. */
static void check_counter(struct round *round, const struct call *calls, int count,
                          const struct row *was, const struct row *is, const GArray *after)
{
    int64_t lowest = was ? was->reached : INT64_MAX;
    int64_t highest = was ? was->reached : -1;
    int64_t handed_out = 0;
    int64_t in_doubt = 0;
    for (const struct call *call = calls; call < calls + count; call++) {
        if (call->draw.tenant != is->tenant || g_strcmp0(call->prefix, is->prefix) != 0)
            continue;
        lowest = was ? lowest : MIN(lowest, call->draw.start - 1);
        highest = was ? highest : MAX(highest, call->draw.start - 1);
        g_autoptr(GArray) counters = counters_to_follow(round, &call->draw, is->prefix, after);
        for (guint i = 0; call->is_owned && i < counters->len; i++)
            highest = MAX(highest, g_array_index(counters, int64_t, i));
        handed_out += call->reply.status == SEQ_OK ? call->draw.size : 0;
        in_doubt += call->reply.status == SEQ_UNCERTAIN ? call->draw.size : 0;
    }
    DEMAND(round, is->reached <= highest + handed_out + in_doubt,
           "a gap: %s is at %" PRId64 " after %" PRId64 " codes from %" PRId64, is->prefix,
           is->reached, handed_out, highest);
    DEMAND(round, is->reached - handed_out >= lowest, "%s is only at %" PRId64, is->prefix,
           is->reached);
}

static void check_counters(struct round *round, const struct call *calls, int count,
                           const GArray *before, const GArray *after)
{
    for (int i = 0; i < count; i++)
        if (calls[i].draw.may_be_stale)
            return;
    for (guint i = 0; i < after->len; i++) {
        const struct row *is = &g_array_index(after, struct row, i);
        check_counter(round, calls, count, rows_find(before, is->tenant, is->prefix), is, after);
    }
}

static void check_none_was_passed(struct round *round, const struct call *call, const GArray *rows)
{
    const struct draw *draw = &call->draw;
    const struct row *own = rows_find(rows, draw->tenant, call->prefix);
    const struct seq_value *codes = call->reply.value;
    for (size_t i = 0; own && i < codes->count; i++) {
        const char *code = codes->items[i].text;
        const char *expected =
            model_print(draw->form, own->width, own->reached - draw->size + 1 + (int64_t)i);
        DEMAND(round, strcmp(code, expected) == 0, "%s was printed in place of %s", code, expected);
        const char *rival = find_rival(round, rows, own, code, NULL);
        DEMAND(round, !rival, "%s was printed though %s had passed it", code, rival);
    }
}

static void follow_advice(struct round *round, const struct draw *draw, const char *message,
                          int64_t clash)
{
    const char *advice = strstr(message, "advance ");
    const char *number = advice ? strstr(advice, " to ") : NULL;
    int64_t sequence = number ? g_ascii_strtoll(number + strlen(" to "), NULL, 10) : 0;
    DEMAND(round, sequence >= clash, "the advice does not clear number %" PRId64 ": %s", clash,
           message);

    /* The draw of nothing makes the row at the width that was refused. */
    ORDER(round, draw->server, text("generate %s %s size=0", draw->target, draw->extras), 0);
    ORDER(round, draw->server, text("advance %s sequence=%" PRId64, draw->target, sequence), 0);
    AUTO_REPLY preview =
        ask(round, draw->server, text("preview %s", draw->target), OR(SEQ_OVERLAP));
    DEMAND(round, preview.value || strcmp(preview.error.message, message) != 0,
           "the advance did not help: %s", message);
    round->tally->advices++;
    try_draws(round, draw, 1);
}

/* A cache reserves more than it hands out, and before other rows are advanced over its block. */
static void check_group(struct round *round, const struct call *calls, int count,
                        const GArray *before)
{
    g_autoptr(GArray) after = rows_read(round);
    if (!has_cache(round))
        check_counters(round, calls, count, before, after);
    if (!has_cache(round) && count == 1 && calls->reply.value)
        check_none_was_passed(round, calls, after);
    for (const struct call *call = calls; call < calls + count; call++) {
        if (call->reply.status != SEQ_OVERLAP || call->draw.may_be_stale)
            continue;
        const char *message = call->reply.error.message;
        int64_t clash = judge_overlap(round, &call->draw, call->prefix, message, before, after);
        if (clash && count == 1 && !ONE_IN(round, 3))
            follow_advice(round, &call->draw, message, clash);
    }
}

static void finish(struct round *round, struct call *calls, int count, bool was_disturbed)
{
    for (int i = 0; i < round->server_count; i++)
        server_serve(round->servers[i]);
    for (int i = 0; i < count; i++)
        receive(round, &calls[i], was_disturbed);
    for (int i = 0; i < count; i++) {
        find_row(round, &calls[i]);
        if (calls[i].reply.value)
            keep_receipt(round, &calls[i]);
    }
}

void try_draws(struct round *round, const struct draw *draws, int count)
{
    struct call calls[LARGEST_GROUP];
    g_autoptr(GArray) before = rows_read(round);
    if (count > 1)
        tell(round, "the next %d come together", count);
    for (int i = 0; i < count; i++)
        send_draw(round, &calls[i], &draws[i]);
    fault_arm(round, draws->server, true);
    server_serve(round->servers[draws->server]);
    finish(round, calls, count, fault_disarm(round));
    if (!round->is_recovering)
        check_group(round, calls, count, before);
    for (int i = 0; i < count; i++)
        reply_clear(&calls[i].reply);
}

enum seq_status draw_once(struct round *round, int server, unsigned excused)
{
    struct draw draw = plain_draw(round, 0, random_prefix(round));
    draw.server = server;
    draw.size = 1;
    const char *command = text("generate %s %s size=1", draw.target, draw.extras);
    AUTO_REPLY reply = ask(round, server, command, excused | OR(SEQ_OVERLAP));
    if (reply.value)
        record_codes(round, &draw, reply.value);
    return reply.status;
}

void with_a_rival(struct round *round, int server, const struct row *row,
                  void (*work)(struct round *round, int server, const void *context),
                  const void *context)
{
    if (!world_is_simulated || strchr(row->prefix, '{')) {
        work(round, server, context);
        return;
    }
    struct call call;
    struct draw draw = plain_draw(round, row->tenant, row->prefix);
    draw.server = (server + 1) % round->server_count;
    tell(round, "a draw waits on server %d", draw.server);
    send_draw(round, &call, &draw);
    work(round, server, context);
    finish(round, &call, 1, true);
    reply_clear(&call.reply);
}

void doubt_receipts(struct round *round)
{
    for (guint i = 0; i < round->receipts->len; i++)
        g_array_index(round->receipts, struct receipt, i).may_be_lost = true;
}

/* A key that is lost gets new codes, which must be new in truth. */
static void replay_in_doubt(struct round *round, struct receipt *receipt, int server)
{
    AUTO_REPLY reply = ask(round, server, receipt->command, ~(TROUBLE | OR(SEQ_WOULD_REPEAT)));
    struct draw draw = receipt->draw;
    draw.server = server;
    if (reply.value && pick(reply.value, "") != receipt->codes)
        record_codes(round, &draw, reply.value);
    receipt->has_key = false;
}

void step_replay(struct round *round)
{
    struct receipt *receipt = random_receipt(round);
    for (int tries = 0; receipt && !receipt->has_key && tries < 5; tries++)
        receipt = random_receipt(round);
    if (!receipt || !receipt->has_key)
        return;
    int server = strstr(receipt->command, "series=stored") ? 0 : random_server(round);
    round->tally->replays++;
    if (receipt->may_be_lost) {
        replay_in_doubt(round, receipt, server);
        return;
    }

    g_autoptr(GArray) before = rows_read(round);
    bool is_withdrawn =
        receipt->draw.size == 1 && is_voided(round, receipt->draw.tenant, receipt->last_code);
    AUTO_REPLY reply =
        insist(round, server, receipt->command, is_withdrawn ? OR(SEQ_WITHDRAWN) : 0, true);
    DEMAND(round, is_withdrawn ? !reply.value : pick(reply.value, "") == receipt->codes,
           "the key got another answer the second time");
    rows_demand_unmoved(round, before);
}
