#include "engine/ledger.h"

#include "base/clock.h"
#include "engine/copy.h"

static void append(struct sheet *sheet, const struct line *line, const struct code_form *form,
                   struct seq_entry entry)
{
    entry.prefix = line->row.prefix;
    entry.first_code = code_format(&sheet->arena, form, entry.first);
    entry.last_code = code_format(&sheet->arena, form, entry.last);
    entry.time = arena_strdup(&sheet->arena, clock_format(sheet->now).text);
    g_array_append_val(sheet->entries, entry);
}

void ledger_draw(struct sheet *sheet, struct line *line, const struct job *job)
{
    line->ledger_top = job->answer.first + (job->answer.count - 1);
    append(sheet, line, &job->answer.form,
           (struct seq_entry){.kind = "draw",
                              .first = job->answer.first,
                              .last = line->ledger_top,
                              .key = job->ask.key,
                              .by = job->by});
}

void ledger_jump(struct sheet *sheet, struct line *line, int64_t from, const char *by,
                 const char *reason)
{
    if (from >= line->row.sequence)
        return;
    line->ledger_top = line->row.sequence;
    struct code_form form = code_form_of(&sheet->arena, line->row.prefix, line->row.code_length);
    append(sheet, line, &form,
           (struct seq_entry){.kind = "jump",
                              .first = MAX(from, 0) + 1,
                              .last = line->ledger_top,
                              .by = by,
                              .reason = reason});
}

bool ledger_parse(struct arena *arena, const struct job *job, const char *prefix,
                  struct parsed_code *code)
{
    return (code_parse(arena, prefix, job->ask.code, &code->form, &code->number) ||
            code_parse(arena, job->ask.prefix, job->ask.code, &code->form, &code->number)) &&
           code->number > 0;
}

bool ledger_covers(struct arena *arena, const struct seq_entry *entry,
                   const struct parsed_code *code)
{
    struct parsed_code first;
    if (!code_parse(arena, entry->prefix, entry->first_code, &first.form, &first.number))
        return true; /* it was drawn under another spelling */
    if (code->form.width != code_digits(code->number, first.form.width))
        return false;
    /* A draw knows the date that it printed, where the prefix leaves that open; a jump does not. */
    return strcmp(entry->kind, "jump") == 0 || !strstr(entry->prefix, CODE_COUNTER) ||
           (strcmp(code->form.head, first.form.head) == 0 &&
            strcmp(code->form.tail, first.form.tail) == 0);
}

static bool was_issued(struct sheet *sheet, const struct line *line, const struct parsed_code *code)
{
    for (guint i = 0; i < sheet->covering->len; i++) {
        const struct seq_entry *entry = &g_array_index(sheet->covering, struct seq_entry, i);
        if (!entry_is_void(entry))
            return ledger_covers(&sheet->arena, entry, code);
    }
    return code->number <= line_reached(line) &&
           code->form.width == code_digits(code->number, line->row.code_length);
}

void ledger_void(struct sheet *sheet, const struct line *line, struct job *job)
{
    struct parsed_code code;
    if (!ledger_parse(&sheet->arena, job, line->row.prefix, &code) ||
        !was_issued(sheet, line, &code)) {
        job_fail(job, SEQ_NOT_FOUND, "code %s is none that %s has given out", job->ask.code,
                 line->row.prefix);
        return;
    }

    const struct seq_entry *entry = NULL;
    for (guint i = 0; i < sheet->covering->len; i++)
        if (entry_is_void(&g_array_index(sheet->covering, struct seq_entry, i)))
            entry = &g_array_index(sheet->covering, struct seq_entry, i);
    if (!entry) {
        append(sheet, line, &code.form,
               (struct seq_entry){.kind = "void",
                                  .first = code.number,
                                  .last = code.number,
                                  .by = job->by,
                                  .reason = job->ask.reason});
        entry = &g_array_index(sheet->entries, struct seq_entry, sheet->entries->len - 1);
    }
    job->answer.entries = arena_new(&job->arena, struct seq_entry, 1);
    *job->answer.entries = copy_entry(&job->arena, entry);
}
