#include "engine/ledger/entries.h"

#include "base/scope.h"
#include "base/text.h"
#include "engine/copy.h"
#include "engine/details.h"

const char *const entry_kinds[] = {"draw", "jump", "void", "confirm", "rewind", "limit", NULL};

bool entry_hash_is_well_formed(const char *text)
{
    return strlen(text) == 64 && strspn(text, G_CSET_DIGITS "abcdefABCDEF") == 64;
}

bool entry_is_automatic_jump(const struct seq_ledger_entry *entry)
{
    static const char *const reasons[] = {JUMP_UNRECORDED, JUMP_RECOVERED, JUMP_MARGIN,
                                          JUMP_IMPORTED, NULL};
    return entry_is(entry, "jump") && entry->base.reason &&
           g_strv_contains(reasons, entry->base.reason);
}

static void add_value(GString *text, const char *value)
{
    if (!value) {
        g_string_append(text, "-\n");
        return;
    }
    size_t length = strlen(value);
    g_string_append(text, text_of_integer((int64_t)length).text);
    g_string_append_c(g_string_append_len(g_string_append_c(text, ':'), value, (gssize)length),
                      '\n');
}

/* The recipe is in the manual, and stored hashes depend on it, so it must never change. */
void entry_hash(const struct seq_ledger_entry *entry, const char *previous, char hash[65])
{
    const struct seq_entry *base = &entry->base;
    struct arena arena = {0};
    struct integer_text first = text_of_integer(base->first);
    struct integer_text last = text_of_integer(base->last);
    const char *const values[] = {*previous ? previous : NULL,
                                  base->kind,
                                  scope_tenant(&arena, base->prefix),
                                  unscoped(base->prefix),
                                  first.text,
                                  last.text,
                                  base->first_code,
                                  base->last_code,
                                  base->key,
                                  base->by,
                                  base->reason,
                                  base->time,
                                  entry->date,
                                  entry->ref};
    g_autoptr(GString) text = g_string_sized_new(500);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        add_value(text, values[i]);
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    memcpy(hash, digest, 65);
    arena_clear(&arena);
}

void ledger_append(struct sheet *sheet, struct row_state *row, struct seq_ledger_entry entry,
                   const struct code_form *first_form, const struct code_form *last_form)
{
    struct seq_entry *base = &entry.base;
    struct seq_ledger_end *end = &row->history.ledger;
    entry.size = sizeof entry;
    base->prefix = row->row.prefix;
    base->time = sheet->now_text.text;
    base->first_code = first_form ? code_format(&sheet->arena, first_form, base->first) : "";
    base->last_code = last_form ? code_format(&sheet->arena, last_form, base->last) : "";
    if (has_schema_2(&sheet->traits)) {
        entry_hash(&entry, end->hash, end->hash);
        entry.hash = arena_strdup(&sheet->arena, end->hash);
    }
    end->top = MAX(end->top, 0);
    sheet_append_entry(sheet, &entry);
}

void ledger_draw(struct sheet *sheet, struct row_state *row, const struct job *job)
{
    const struct answer *answer = &job->answer;
    row->history.ledger.top = answer->first + (answer->count - 1);
    struct seq_ledger_entry entry = {.base = {.kind = "draw",
                                              .first = answer->first,
                                              .last = row->history.ledger.top,
                                              .key = job->ask.key,
                                              .by = job->caller.name},
                                     .date = *job->terms.day.text ? job->terms.day.text : NULL,
                                     .open = answer->count};
    ledger_append(sheet, row, entry, &answer->form, &answer->form);
}

void ledger_jump(struct sheet *sheet, struct row_state *row, const char *by, const char *reason)
{
    int64_t top = row->history.ledger.top;
    int64_t accounted = top > 0 ? top : row_details(sheet, row)->start - 1;
    if (accounted >= row->row.sequence)
        return;
    row->history.ledger.top = row->row.sequence;
    struct code_form form = code_form_of(&sheet->arena, row->row.prefix, row->row.code_length);
    struct seq_entry jump = {.kind = "jump",
                             .first = accounted + 1,
                             .last = row->row.sequence,
                             .by = by,
                             .reason = reason};
    ledger_append(sheet, row, (struct seq_ledger_entry){.base = jump}, &form, &form);
}

bool ledger_parse(struct arena *arena, const struct job *job, const struct row_state *row,
                  const char *text, struct parsed_code *code)
{
    return (code_parse(arena, row->row.prefix, text, &code->form, &code->number) ||
            (job->ask.prefix &&
             code_parse(arena, job->ask.prefix, text, &code->form, &code->number))) &&
           code->number > 0;
}

static bool printed_as(struct arena *arena, const struct seq_ledger_entry *entry,
                       const struct parsed_code *code)
{
    const struct seq_entry *base = &entry->base;
    struct parsed_code first;
    if (!code_parse(arena, base->prefix, base->first_code, &first.form, &first.number))
        return true; /* it was drawn under another spelling */
    if (code->form.width != code_digits(code->number, first.form.width))
        return false;
    /* A draw knows the date that it printed, where the prefix leaves that open; a jump does not. */
    return entry_is(entry, "jump") || !strstr(unscoped(base->prefix), CODE_COUNTER) ||
           (strcmp(code->form.head, first.form.head) == 0 &&
            strcmp(code->form.tail, first.form.tail) == 0);
}

bool ledger_issued(struct sheet *sheet, const struct row_state *row, const struct parsed_code *code)
{
    /* After a rewind, a number may be in an old jump and also in the entry that took its place. */
    for (guint i = sheet->covering->len; i-- > 0;) {
        const struct seq_ledger_entry *entry = sheet->covering->pdata[i];
        if (entry->base.first <= code->number && code->number <= entry->base.last &&
            (entry_is(entry, "draw") || entry_is(entry, "jump")))
            return printed_as(&sheet->arena, entry, code);
    }
    return code->number >= details_of(sheet, row->row.prefix)->start &&
           code->number <= row_reached(row) &&
           code->form.width == code_digits(code->number, row->row.code_length);
}

struct entry_view entry_view_of(struct job *job, const struct seq_ledger_entry *entry)
{
    struct entry_view view = {*copy_entry(&job->arena, entry),
                              scope_tenant(&job->arena, entry->base.prefix)};
    view.entry.base.prefix = unscoped(view.entry.base.prefix);
    return view;
}
