/* The jobs that only read. They use no transaction, and so hold up no draw. */
#include "engine/copy.h"
#include "engine/decide.h"
#include "engine/ledger.h"
#include "engine/load.h"

static struct seq_window window_of(const struct request *ask)
{
    return (struct seq_window){.ascending = ask->after != ABSENT,
                               .after = given_or(ask->after, 0),
                               .offset = (ask->current - 1) * ask->size,
                               .limit = ask->size};
}

static void add_row(void *context, const struct seq_row *row, const char *spelling G_GNUC_UNUSED)
{
    struct job *job = context;
    job->answer.rows[job->answer.count++] = copy_row(&job->arena, row);
}

static enum seq_outcome read_page(struct link *link, struct job *job)
{
    const struct request *ask = &job->ask;
    struct seq_row_filter filter = {
        .size = sizeof filter,
        .prefix_has = ask->prefix,
        .seq_name_has = ask->seq_name,
        .prefix_glob = job->match,
        .sequence = ask->sequence == ABSENT ? NULL : &ask->sequence,
        .code_length = ask->code_length == ABSENT ? NULL : &ask->code_length,
        .window = window_of(ask),
    };
    job->answer.rows = arena_new(&job->arena, struct seq_row, (size_t)ask->size);
    return link->driver->rows_list(link->store, &filter, add_row, job, &job->answer.total,
                                   &link->error);
}

static void add_entry(void *context, const struct seq_entry *entry)
{
    struct job *job = context;
    job->answer.entries[job->answer.count++] = copy_entry(&job->arena, entry);
}

/* At most a draw or jump and a void hold one number, so these are filtered and paged here. */
static enum seq_outcome read_code(struct link *link, struct sheet *sheet, struct job *job,
                                  const char *prefix)
{
    struct parsed_code code;
    if (!ledger_parse(&sheet->arena, job, prefix, &code))
        return SEQ_DONE;
    TRY(load_covering(link, sheet, prefix, code.number, code.number));

    struct seq_window window = window_of(&job->ask);
    guint count = sheet->covering->len;
    for (guint i = 0; i < count; i++) {
        const struct seq_entry *entry =
            &g_array_index(sheet->covering, struct seq_entry, window.ascending ? i : count - 1 - i);
        if (entry->id <= window.after || !ledger_covers(&sheet->arena, entry, &code) ||
            (job->ask.key && g_strcmp0(job->ask.key, entry->key) != 0))
            continue;
        if (job->answer.total++ >= window.offset && job->answer.count < window.limit)
            add_entry(job, entry);
    }
    return SEQ_DONE;
}

static enum seq_outcome read_ledger(struct link *link, struct sheet *sheet, struct job *job)
{
    const char *prefix = sheet_line(sheet, job->ask.prefix)->row.prefix;
    if (!job_may_use(job, prefix))
        return SEQ_DONE;
    job->answer.entries = arena_new(&job->arena, struct seq_entry, (size_t)job->ask.size);
    if (job->ask.code)
        return read_code(link, sheet, job, prefix);

    struct seq_entry_filter filter = {.size = sizeof filter,
                                      .prefix = prefix,
                                      .key = job->ask.key,
                                      .window = window_of(&job->ask)};
    return link->driver->entries_list(link->store, &filter, add_entry, job,
                                      job->kind == JOB_LEDGER ? &job->answer.total : NULL,
                                      &link->error);
}

static enum seq_outcome read_row(struct engine *engine, struct link *link, struct sheet *sheet,
                                 struct job *job)
{
    job->next = NULL;
    TRY(load(engine, link, sheet, &(struct group){.jobs = {job, job}}));
    if (job->kind >= JOB_LEDGER)
        return read_ledger(link, sheet, job);

    /* A preview is a draw whose sheet is thrown away. */
    decide(sheet, job);
    if (job->kind == JOB_INFO && job->answer.status == SEQ_OK)
        sheet_answer_with_row(sheet, job);
    return SEQ_DONE;
}

enum seq_outcome engine_read(struct engine *engine, struct link *link, struct job *job)
{
    job->answer = (struct answer){.status = SEQ_OK};
    if (job->kind == JOB_PAGE)
        return read_page(link, job);

    struct sheet sheet;
    sheet_init(&sheet, engine->config, engine->backend, &link->traits);
    enum seq_outcome outcome = read_row(engine, link, &sheet, job);
    sheet_clear(&sheet);
    return outcome;
}
