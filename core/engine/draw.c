/* Deciding a draw. */
#include "engine/decide.h"
#include "engine/keys.h"
#include "engine/ledger.h"
#include "engine/overlap.h"

#include <inttypes.h>

static bool check_row(const struct line *line, struct job *job, const struct rule *rule)
{
    if (!line->live && !rule->auto_create && line->floor == 0)
        return job_fail(job, SEQ_NOT_FOUND,
                        "there is no sequence with prefix %s, and its rule has auto_create: false; "
                        "create it first",
                        job->ask.prefix);
    if (line->row.sequence < 0 || line->row.code_length > CODE_MAX_STORED_WIDTH)
        return job_fail(job, SEQ_INTERNAL,
                        "row %" PRId64 " has a negative counter or an impossible width; update it",
                        line->row.id);
    return true;
}

static bool check_route(const struct sheet *sheet, const struct line *line, struct job *job,
                        const struct rule *rule)
{
    const struct backend_config *backends = sheet->config->backends;
    if (rule->backend != sheet->backend)
        return job_fail(job, SEQ_WOULD_REPEAT,
                        "backend %s stores %s as %s, which the rules send to backend %s; give "
                        "both spellings one rule, or move the row with export and import",
                        backends[sheet->backend].name, job->ask.prefix, line->row.prefix,
                        backends[rule->backend].name);
    if (line->rival_sequence > line_reached(line))
        return job_fail(job, SEQ_WOULD_REPEAT,
                        "the rules send %s to backend %s, where it stands at %" PRId64
                        ", but it has reached %" PRId64 " in backend %s; stop every server and "
                        "move it with micro-seq export and import",
                        job->ask.prefix, backends[sheet->backend].name, line_reached(line),
                        line->rival_sequence, line->rival);
    return true;
}

/* Makes `run` the next numbers, as many as the job asks for. */
static bool check_room(const struct sheet *sheet, const struct line *line, struct job *job,
                       const struct rule *rule, struct run *run)
{
    int64_t reached = line_reached(line);
    int64_t ceiling = ceiling_of(sheet, rule, run->width);
    int64_t room = MAX(ceiling - reached, 0);
    int64_t size = job->block ? CLAMP(room, 1, job->ask.size) : job->ask.size;
    if (size > room)
        return job_fail(job, SEQ_EXHAUSTED, "%s has %" PRId64 " numbers left below %s",
                        job->ask.prefix, room,
                        ceiling < sheet->traits.max_sequence
                            ? "the limit of its width; draw fewer, or raise codeLength"
                            : "the limit of its column; draw fewer, or use a new prefix");
    run->first = reached + 1;
    run->last = reached + size;
    return true;
}

static bool check_overlap(struct sheet *sheet, const struct line *line, struct job *job,
                          struct run *run)
{
    for (const struct line *other = line->family; other; other = other->relative) {
        struct run passed = {other->row.prefix, other->row.code_length, 1, line_reached(other)};
        struct run clash;
        if (other == line || !other->live || !overlap_find(run, &passed, &clash))
            continue;
        if (job->block && clash.first > run->first) {
            run->last = clash.first - 1;
            continue;
        }
        struct code_form form = {job->form.head, "", run->width};
        return job_fail(job, SEQ_OVERLAP,
                        "%s is a code that prefix %s has already passed; advance %s to %" PRId64
                        " to go on after its codes",
                        code_format(&sheet->arena, &form, clash.first), other->row.prefix,
                        job->ask.prefix, clash.last);
    }
    return true;
}

static void take(struct sheet *sheet, struct line *line, struct job *job, const struct rule *rule,
                 const struct run *run)
{
    settle(sheet, line, job, rule);
    job->answer.form = (struct code_form){job->form.head, job->form.tail, run->width};
    job->answer.first = run->first;
    job->answer.count = run->last - run->first + 1;

    if (job->answer.count > 0) {
        sheet_change(sheet, line);
        line->row.sequence = run->last;
        if (!line->is_stored)
            line->row.version = 1; /* as if created and then drawn from, like the original's */
        else if (job->by)
            line->row.update_by = job->by;
        if (rule->ledger)
            ledger_draw(sheet, line, job);
    }
    if (job->ask.key)
        keys_record(sheet, job, line, rule->ledger);
}

void decide_draw(struct sheet *sheet, struct job *job)
{
    struct line *line = find_by_prefix(sheet, job);
    if (!line || (job->ask.key && keys_replay(sheet, job, line)))
        return;
    /* The cache knows nothing of other spellings' rules, so it gets no numbers for them. */
    if (job->block && strcmp(line->row.prefix, job->ask.prefix) != 0)
        return;

    struct rule rule = sheet_rule(sheet, job, line);
    if (!check_row(line, job, &rule) || !check_route(sheet, line, job, &rule))
        return;

    struct run run = {line->row.prefix, line_width(line, job), 1, 0};
    bool may_overlap = !rule.allow_overlap && !strstr(run.prefix, CODE_COUNTER);
    if (job->ask.size == 0 || (check_room(sheet, line, job, &rule, &run) &&
                               (!may_overlap || check_overlap(sheet, line, job, &run))))
        take(sheet, line, job, &rule, &run);
    note_use(sheet, line, &rule);
}

void decide_give_back(struct sheet *sheet, struct job *job)
{
    struct line *line = sheet_line(sheet, job->ask.prefix);
    const struct request *ask = &job->ask;
    if (!line->live || line->changed || line->row.id != ask->id ||
        line->row.version != ask->version || line->row.sequence != ask->sequence)
        return;
    sheet_change(sheet, line);
    line->row.sequence -= ask->size;
    line->floor = 0;
    note_use(sheet, line, job->rule);
}
