/* Holding each draw's answer against all that has been printed. */
#include "judge.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void verdict_guilty(const struct round *round, const char *charge)
{
    printf("%s\nFAILED: %s\n", round->history->str, charge);
    fflush(stdout);
    folder_remove(round->folder);
    _exit(EXIT_FAILURE); /* the servers' threads are still running */
}

static void note(struct round *round, int server, const char *command, const struct reply *reply,
                 enum seq_status excused)
{
    g_string_append_printf(round->history, "%d> %s\n   %s %.160s\n", server, command,
                           seq_status_name(reply->status),
                           reply->value ? pick(reply->value, "") : reply->error.message);
    if (reply->status != SEQ_OK && reply->status != excused)
        verdict_guilty(round, text("%s was refused: %s", command, reply->error.message));
}

struct reply ask(struct round *round, int server, const char *command, enum seq_status excused)
{
    struct reply reply = call(round->servers[server], command);
    note(round, server, command, &reply, excused);
    return reply;
}

int64_t number_in(const struct seq_value *record, const char *name)
{
    return seq_member(record, name)->number;
}

/* Every tenant's rows as they stand. */
static GArray *read_rows(struct round *round)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    for (int tenant = 0; tenant < (round->as_1_0 ? 1 : TENANTS); tenant++) {
        AUTO_REPLY page = call(round->servers[0], text("page size=1000 %s", tenant_word(tenant)));
        if (!page.value || number_in(page.value, "total") > 1000)
            verdict_guilty(round, text("the rows cannot be listed: %s", page.error.message));
        const struct seq_value *records = seq_member(page.value, "records");
        for (size_t i = 0; i < records->count; i++) {
            const struct seq_value *record = &records->items[i];
            struct row row = {tenant, pick(record, "prefix"), number_in(record, "codeLength"),
                              number_in(record, "sequence")};
            g_array_append_val(rows, row);
        }
    }
    return rows;
}

/* The draw's own row among `rows`. Without a prefix, it is the row that the draw would create. */
static struct row own_row(struct round *round, const struct draw *draw, const GArray *rows)
{
    AUTO_REPLY info = call(round->servers[0], text("info %s", draw->target));
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (row->tenant == draw->tenant && row->prefix == pick(info.value, "prefix"))
            return *row;
    }
    return (struct row){draw->tenant, NULL, draw->width, draw->start - 1};
}

/* Returns another row that counts as having printed the code, and that `message` names if given. */
static const char *find_rival(const struct round *round, const GArray *rows, const struct row *own,
                              const char *code, const char *message)
{
    const GArray *lists[] = {rows, round->former_widths};
    for (size_t k = 0; k < G_N_ELEMENTS(lists); k++) {
        for (guint i = 0; i < lists[k]->len; i++) {
            const struct row *row = &g_array_index(lists[k], struct row, i);
            if (row->tenant == own->tenant && row->prefix != own->prefix &&
                (!message || strstr(message, text(" %s ", row->prefix))) &&
                model_covers(model_form_of_row(row->prefix), row->width, row->reached, code))
                return row->prefix;
        }
    }
    return NULL;
}

/* The first number up to `last` whose code belongs to the row that the refusal names; or 0. */
static int64_t find_clash(const struct round *round, const GArray *rows, const struct draw *draw,
                          const struct row *own, int64_t last, const char *message)
{
    for (int64_t number = own->reached + 1; number <= last; number++)
        if (find_rival(round, rows, own, model_print(draw->form, own->width, number), message))
            return number;
    return 0;
}

/* `before` and `after` are the rows round the draw's group. Returns the number that clashed. */
static int64_t judge_refusal(struct round *round, const struct draw *draw, const char *message,
                             const GArray *before, const GArray *after)
{
    struct row was = own_row(round, draw, before);
    struct row is = own_row(round, draw, after);
    int64_t last = is.reached + draw->size;
    int64_t clash = 0;
    if (!was.prefix) {
        /* Another draw of the group may have made the row, before this one or after it. */
        was.prefix = is.prefix;
        clash = find_clash(round, after, draw, &was, was.reached + draw->size, message);
        was = (struct row){is.tenant, is.prefix, is.width, is.prefix ? 0 : is.reached};
    }
    clash = clash ? clash : find_clash(round, after, draw, &was, last, message);
    if (!clash)
        verdict_guilty(round, text("a needless refusal of %s: %s", draw->target, message));
    round->tally->refusals++;
    return clash;
}

static void record_codes(struct round *round, const struct draw *draw,
                         const struct seq_value *codes)
{
    if ((int64_t)codes->count != draw->size)
        verdict_guilty(round, text("%s got %zu codes", draw->target, codes->count));
    for (size_t i = 0; i < codes->count; i++) {
        const char *code = fake_intern(codes->items[i].text);
        if (!g_hash_table_add(round->seen, (char *)text("%d %s", draw->tenant, code)))
            verdict_guilty(round, text("%s was printed twice", code));
        if (i == 0 || i == codes->count - 1)
            g_ptr_array_add(round->codes, (char *)code);
        round->tally->codes++;
    }
}

/*
 * A block may have been reserved before another row was advanced over it, so this is not for
 * caches.
 */
static void check_none_was_passed(struct round *round, const struct draw *draw,
                                  const struct seq_value *codes)
{
    g_autoptr(GArray) rows = read_rows(round);
    struct row own = own_row(round, draw, rows);
    for (size_t i = 0; i < codes->count; i++) {
        const char *code = codes->items[i].text;
        const char *expected =
            model_print(draw->form, own.width, own.reached - draw->size + 1 + (int64_t)i);
        if (strcmp(code, expected) != 0)
            verdict_guilty(round, text("%s was printed in place of %s", code, expected));
        const char *rival = find_rival(round, rows, &own, code, NULL);
        if (rival)
            verdict_guilty(round, text("%s was printed though %s had passed it", code, rival));
    }
}

static void check_ledger(struct round *round, const struct draw *draw, const char *last_code)
{
    AUTO_REPLY page =
        ask(round, 0, text("ledger %s code=%s kind=draw", tenant_word(draw->tenant), last_code),
            SEQ_OK);
    if (strcmp(pick(page.value, "records.*.lastCode"), last_code) != 0)
        verdict_guilty(round, text("the ledger does not find the draw of %s", last_code));
}

static void check_success(struct round *round, const struct draw *draw, const char *command,
                          const struct seq_value *codes)
{
    if (draw->may_be_stale || codes->count == 0)
        return;
    if (strstr(command, "key=")) {
        AUTO_REPLY again = ask(round, 0, command, SEQ_OK);
        if (pick(again.value, "") != pick(codes, ""))
            verdict_guilty(round, "the key got other codes the second time");
    }
    if (round->as_1_0 || strstr(round->rules, "cache"))
        return;
    check_none_was_passed(round, draw, codes);
    if (strstr(round->rules, "ledger"))
        check_ledger(round, draw, codes->items[codes->count - 1].text);
}

static void follow_advice(struct round *round, const struct draw *draw, const char *message,
                          int64_t clash)
{
    const char *advice = strstr(message, "advance ");
    const char *number = advice ? strstr(advice, " to ") : NULL;
    int64_t sequence = number ? g_ascii_strtoll(number + strlen(" to "), NULL, 10) : 0;
    if (sequence < clash)
        verdict_guilty(round,
                       text("the advice does not clear number %" PRId64 ": %s", clash, message));

    /* The draw of nothing makes the row at the width that was refused. */
    TELL(round, draw->server, text("generate %s %s size=0", draw->target, draw->extras), SEQ_OK);
    TELL(round, draw->server, text("advance %s sequence=%" PRId64, draw->target, sequence), SEQ_OK);
    AUTO_REPLY preview = ask(round, draw->server, text("preview %s", draw->target), SEQ_OVERLAP);
    if (!preview.value && strcmp(preview.error.message, message) == 0)
        verdict_guilty(round, text("the advance did not help: %s", message));
    round->tally->advices++;
    try_draws(round, draw, 1);
}

static const char *command_for(struct round *round, const struct draw *draw)
{
    return text("generate %s %s size=%" PRId64 " %s", draw->target, draw->extras, draw->size,
                ONE_IN(round, 5) ? text("key=%u", g_rand_int(round->random)) : "");
}

/*
 * A draw of a stale series may lack a variable that the series has since dropped, or the reverse.
 */
static enum seq_status excuse_for(const struct draw *draw, const struct reply *reply)
{
    return draw->may_be_stale && reply->status == SEQ_INVALID ? SEQ_INVALID : SEQ_OVERLAP;
}

static void try_alone(struct round *round, const struct draw *draw)
{
    const char *command = command_for(round, draw);
    bool follows = !ONE_IN(round, 3);
    AUTO_REPLY reply = call(round->servers[draw->server], command);
    note(round, draw->server, command, &reply, excuse_for(draw, &reply));
    if (reply.value) {
        record_codes(round, draw, reply.value);
        check_success(round, draw, command, reply.value);
    } else if (!draw->may_be_stale) {
        g_autoptr(GArray) rows = read_rows(round);
        int64_t clash = judge_refusal(round, draw, reply.error.message, rows, rows);
        if (follows)
            follow_advice(round, draw, reply.error.message, clash);
    }
}

static int64_t count_waiting(const struct round *round, int server)
{
    AUTO_REPLY backends = call(round->servers[server], "backends");
    return number_in(backends.value->items, "waiting");
}

/* Gives the draw a moment to queue, so that a seed nearly always makes the same groups. */
static struct pending *send_in_order(struct round *round, int server, const char *command)
{
    int64_t waiting = count_waiting(round, server);
    struct pending *pending = pending_start(round->servers[server], command);
    for (int tries = round->backend ? 0 : 100;
         tries > 0 && !pending_is_answered(pending) && count_waiting(round, server) <= waiting;
         tries--)
        g_usleep(50);
    return pending;
}

static void try_together(struct round *round, const struct draw *draws, int count)
{
    struct member {
        const char *command;
        struct pending *pending;
        struct reply reply;
    } members[LARGEST_GROUP];
    g_autoptr(GArray) before = read_rows(round);
    fake_inject(fake_named("main"), (struct fake_fault){FAKE_BEGIN, .blocks = true});
    for (int i = 0; i < count; i++) {
        members[i].command = command_for(round, &draws[i]);
        members[i].pending = send_in_order(round, draws[i].server, members[i].command);
    }
    fake_inject(fake_named("main"), (struct fake_fault){0});

    g_string_append_printf(round->history, "the next %d come together\n", count);
    for (int i = 0; i < count; i++) {
        struct reply *reply = &members[i].reply;
        *reply = pending_finish(members[i].pending);
        note(round, draws[i].server, members[i].command, reply, excuse_for(&draws[i], reply));
    }
    g_autoptr(GArray) after = read_rows(round);
    for (int i = 0; i < count; i++) {
        AUTO_REPLY reply = members[i].reply;
        if (reply.value)
            record_codes(round, &draws[i], reply.value);
        else if (!draws[i].may_be_stale)
            judge_refusal(round, &draws[i], reply.error.message, before, after);
    }
}

void try_draws(struct round *round, const struct draw *draws, int count)
{
    if (count == 1)
        try_alone(round, draws);
    else
        try_together(round, draws, count);
}
