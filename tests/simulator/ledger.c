/* The ledger must agree with what clients were told: draws, confirmations and voids. */
#include "round.h"

/* What has been declared of a code. */
struct note {
    int tenant;
    const char *prefix;
    bool voided; /* else confirmed */
};

void demand_entry(struct round *round, const struct receipt *receipt)
{
    const char *code = receipt->last_code;
    AUTO_REPLY page = look(
        round, 0, text("ledger %s code=%s kind=draw", tenant_word(receipt->draw.tenant), code));
    DEMAND(round,
           pick(page.value, "records.*.lastCode") == code || round->is_recovering ||
               round->has_excused_repeats,
           "the ledger does not find the draw of %s", code);
}

bool is_voided(const struct round *round, int tenant, const char *code)
{
    const struct note *note = g_hash_table_lookup(round->notes, text("%d %s", tenant, code));
    return note && note->voided;
}

void step_confirm_or_void(struct round *round)
{
    const struct receipt *receipt = random_receipt(round);
    if (!receipt || !receipt->has_entry)
        return;
    const char *code = receipt->last_code;
    struct note note = {receipt->draw.tenant, receipt->prefix, ONE_IN(round, 2)};
    bool is_withdrawn = !note.voided && is_voided(round, note.tenant, code);
    const char *command = text("%s %s prefix=%s code=%s", note.voided ? "void" : "confirm",
                               tenant_word(note.tenant), note.prefix, code);
    unsigned excused = round->was_restored ? OR(SEQ_WITHDRAWN) | OR(SEQ_NOT_FOUND) | OR(SEQ_INVALID)
                       : is_withdrawn      ? OR(SEQ_WITHDRAWN)
                                           : 0;
    excused |= round->rules_changed ? OR(SEQ_INVALID) : 0;
    AUTO_REPLY reply = insist(round, random_server(round), command, excused, true);
    DEMAND(round, !is_withdrawn || !reply.value || round->was_restored,
           "%s was confirmed after its void", code);
    if (reply.value)
        g_hash_table_insert(round->notes, (char *)text("%d %s", note.tenant, code),
                            g_memdup2(&note, sizeof note));
    round->tally->notes++;
}

static int64_t count_notes(const struct round *round, const struct row *row, bool voided)
{
    int64_t count = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, round->notes);
    for (gpointer value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const struct note *note = value;
        count += note->tenant == row->tenant && strcmp(note->prefix, row->prefix) == 0 &&
                 note->voided == voided;
    }
    return count;
}

static int64_t count_entered(const struct round *round, const struct row *row)
{
    int64_t count = 0;
    for (guint i = 0; i < round->receipts->len; i++) {
        const struct receipt *receipt = &g_array_index(round->receipts, struct receipt, i);
        if (receipt->has_entry && receipt->draw.tenant == row->tenant &&
            strcmp(receipt->prefix, row->prefix) == 0)
            count += receipt->draw.size;
    }
    return count;
}

static void audit(struct round *round, const struct row *row, int64_t entered)
{
    AUTO_REPLY reply = ask(round, random_server(round), text("audit %s", row_by_prefix(row)),
                           round->was_restored ? OR(SEQ_INVALID) : 0);
    const struct seq_value *found = reply.value;
    if (!found)
        return;
    round->tally->audits++;
    DEMAND(round, number_in(found, "intact"), "the ledger of %s is not intact", row->prefix);
    DEMAND(round,
           number_in(found, "unaccounted") == 0 || round->rules_changed || round->was_restored,
           "the ledger of %s lacks numbers", row->prefix);
    if (round->was_restored)
        return;
    int64_t confirmed = number_in(found, "confirmed");
    int64_t voided = number_in(found, "voided");
    DEMAND(round,
           confirmed == count_notes(round, row, false) && voided == count_notes(round, row, true),
           "the ledger of %s disagrees with its confirmations and voids", row->prefix);
    DEMAND(round, confirmed + voided + number_in(found, "open") >= entered,
           "the ledger of %s lacks draws", row->prefix);
}

void audit_all(struct round *round)
{
    g_autoptr(GArray) rows = rows_read(round);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        int64_t entered = count_entered(round, row);
        if (entered > 0)
            audit(round, row, entered);
    }
}
