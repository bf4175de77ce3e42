#include "txn/entry.h"

#include "base/fields.h"
#include "base/scope.h"
#include "base/text.h"
#include "txn/copy.h"
#include "txn/details.h"
#include "txn/spans.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <pthread.h>

const char *const entry_kinds[] = {"draw",  "jump",    "void", "confirm", "rewind",
                                   "limit", "release", "seal", NULL};

bool entry_hash_is_well_formed(const char *text)
{
    return strlen(text) == 64 && strspn(text, G_CSET_DIGITS "abcdefABCDEF") == 64;
}

bool entry_is_automatic_jump(const struct seq_entry *entry)
{
    static const char *const reasons[] = {JUMP_UNRECORDED, JUMP_RECOVERED, JUMP_MARGIN,
                                          JUMP_IMPORTED,   JUMP_CARRIED,   NULL};
    return entry_is(entry, "jump") && entry->reason && g_strv_contains(reasons, entry->reason);
}

bool entry_is_recovery_jump(const struct seq_entry *entry)
{
    return entry_is(entry, "jump") && entry->reason &&
           g_strv_contains((const char *const[]){JUMP_RECOVERED, JUMP_MARGIN, NULL}, entry->reason);
}

static EVP_MD *fetched_sha256;

static void fetch_sha256(void)
{
    fetched_sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
}

/* Fetching it for each hash would take longer than the hash does. */
static const EVP_MD *sha256(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fetch_sha256);
    return fetched_sha256;
}

/* The recipe is in the manual, and stored hashes depend on it, so it must never change. */
void entry_hash(const struct seq_entry *entry, const char *previous, char hash[65])
{
    struct arena arena = {0};
    struct integer_text first = text_of_integer(entry->first);
    struct integer_text last = text_of_integer(entry->last);
    const char *const values[] = {*previous ? previous : NULL,
                                  entry->kind,
                                  scope_tenant(&arena, entry->prefix),
                                  unscoped(entry->prefix),
                                  first.text,
                                  last.text,
                                  entry->first_code,
                                  entry->last_code,
                                  entry->key,
                                  entry->by,
                                  entry->reason,
                                  entry->time,
                                  entry->date,
                                  entry->ref};
    g_autoptr(GString) text = g_string_sized_new(500);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        fields_add(text, values[i]);
    uint8_t digest[SHA256_DIGEST_LENGTH];
    EVP_Digest(text->str, text->len, digest, NULL, sha256(), NULL);
    for (size_t i = 0; i < 2 * sizeof digest; i++)
        hash[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 0xF];
    hash[2 * sizeof digest] = '\0';
    arena_clear(&arena);
}

void entry_append(struct txn *txn, struct row_state *row, struct seq_entry entry,
                  const struct code_form *first_form, const struct code_form *last_form)
{
    struct seq_ledger_end *end = &row->ledger;
    if (!row->ledger_loaded)
        txn_fault(txn, "the ledger of %s was not read; nothing was spent", row->row.prefix);
    entry.prefix = row->row.prefix;
    entry.time = entry.time ? entry.time : txn_now_text(txn);
    entry.first_code = first_form ? code_format(&txn->arena, first_form, entry.first) : "";
    entry.last_code = last_form ? code_format(&txn->arena, last_form, entry.last) : "";
    entry_hash(&entry, end->hash, end->hash);
    entry.hash = arena_strdup(&txn->arena, end->hash);
    end->top = MAX(end->top, 0);
    txn_append_entry(txn, &entry);
}

void entry_append_draw(struct txn *txn, struct row_state *row, const struct job *job)
{
    const struct answer *answer = &job->answer;
    const char *ticket = job->ask.draw.ticket;
    struct seq_entry entry = {
        .kind = "draw",
        .first = answer->first,
        .last = answer->first + (answer->count - 1),
        .key = job->ask.key,
        .by = job->caller.name,
        .reason = ticket ? arena_concat(&txn->arena, TICKET_REASON, ticket, NULL) : NULL,
        .date = *job->terms.day.text ? job->terms.day.text : NULL,
        .open = job->ask.draw.confirm ? 0 : answer->count};
    row->ledger.top = MAX(row->ledger.top, entry.last);
    entry_append(txn, row, entry, &answer->form, &answer->form);
    if (job->ask.draw.confirm) {
        entry.kind = "confirm";
        entry_append(txn, row, entry, &answer->form, &answer->form);
    }
}

void entry_append_jump(struct txn *txn, struct row_state *row, const char *by, const char *reason)
{
    int64_t top = row->ledger.top;
    int64_t accounted = top > 0 ? top : row_details(txn, row)->start - 1;
    if (accounted >= row->row.sequence)
        return;
    row->ledger.top = row->row.sequence;
    struct code_form form = code_form_of(&txn->arena, row->row.prefix, row->row.code_length);
    struct seq_entry jump = {.kind = "jump",
                             .first = accounted + 1,
                             .last = row->row.sequence,
                             .by = by,
                             .reason = reason};
    entry_append(txn, row, jump, &form, &form);
}

bool entry_parse_code(struct arena *arena, const struct job *job, const struct row_state *row,
                      const char *text, struct parsed_code *code)
{
    return (code_parse(arena, row->row.prefix, text, &code->form, &code->number) ||
            (job->ask.prefix &&
             code_parse(arena, job->ask.prefix, text, &code->form, &code->number))) &&
           code->number > 0;
}

static bool printed_as(struct arena *arena, const struct seq_entry *entry,
                       const struct parsed_code *code)
{
    struct parsed_code first;
    if (!code_parse(arena, entry->prefix, entry->first_code, &first.form, &first.number))
        return true; /* it was drawn under another spelling */
    if (code->form.width != code_form_digits(&first.form, code->number))
        return false;
    /* A draw knows the date that it printed, where the prefix leaves that open; a jump does not. */
    return entry_is(entry, "jump") || !counter_in(unscoped(entry->prefix), NULL) ||
           (strcmp(code->form.head, first.form.head) == 0 &&
            strcmp(code->form.tail, first.form.tail) == 0);
}

bool entries_issued(struct txn *txn, const GPtrArray *covering, const struct row_state *row,
                    const struct parsed_code *code)
{
    /* After a rewind, a number may be in an old jump and also in the entry that took its place. */
    for (guint i = covering->len; i-- > 0;) {
        const struct seq_entry *entry = covering->pdata[i];
        if (entry->first <= code->number && code->number <= entry->last &&
            (entry_is(entry, "draw") || entry_is(entry, "jump")))
            return printed_as(&txn->arena, entry, code);
    }
    return code->number >= details_of(txn, row->row.prefix)->start &&
           code->number <= row_reached(row) &&
           (code->form.counter ||
            code->form.width == code_digits(code->number, row->row.code_length));
}

struct entry_view entry_view_of(struct job *job, const struct seq_entry *entry)
{
    struct entry_view view = {*copy_entry(&job->arena, entry),
                              scope_tenant(&job->arena, entry->prefix)};
    view.entry.prefix = unscoped(view.entry.prefix);
    return view;
}

void entry_set_open(struct txn *txn, struct seq_entry *draw, int64_t open)
{
    draw->open = open;
    txn->dirty = true;
    if (draw->id != 0) /* else it is yet to be appended */
        g_hash_table_insert(txn->settled, &draw->id, draw);
}

void entries_settle(struct txn *txn, const GPtrArray *covering, int64_t first, int64_t last)
{
    g_autoptr(GArray) settled = spans_of(covering, "confirm", "void");
    for (guint i = 0; i < covering->len; i++) {
        struct seq_entry *draw = covering->pdata[i];
        int64_t from = MAX(draw->first, first);
        int64_t to = MIN(draw->last, last);
        if (!entry_is(draw, "draw") || draw->open <= 0 || from > to)
            continue;
        bool whole = from == draw->first && to == draw->last;
        int64_t newly = whole ? draw->open : to - from + 1 - spans_count(settled, from, to);
        if (newly > 0)
            entry_set_open(txn, draw, MAX(draw->open - newly, 0));
    }
}
