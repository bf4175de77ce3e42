#include "engine/decide.h"

#include "engine/ledger.h"

#include <inttypes.h>

struct line *find_by_prefix(struct sheet *sheet, struct job *job)
{
    struct line *line = sheet_line(sheet, job->ask.prefix);
    if (!job_may_use(job, line->row.prefix))
        return NULL;
    if (line->twin) {
        job_fail(job, SEQ_INTERNAL,
                 "prefix %s has two live rows, ids %" PRId64 " and %" PRId64
                 "; delete the one with the lower counter",
                 job->ask.prefix, line->row.id, line->twin);
        return NULL;
    }
    return line;
}

struct line *find_existing(struct sheet *sheet, struct job *job)
{
    if (job->ask.id == ABSENT) {
        struct line *line = find_by_prefix(sheet, job);
        if (line && !line->live)
            job_fail(job, SEQ_NOT_FOUND, "there is no sequence with prefix %s", job->ask.prefix);
        return line && line->live ? line : NULL;
    }

    struct line *line = sheet_line_by_id(sheet, job->ask.id);
    if (!line || !line->live) {
        job_fail(job, SEQ_NOT_FOUND, "there is no sequence with id %" PRId64 " in backend %s",
                 job->ask.id, sheet->config->backends[sheet->backend].name);
        return NULL;
    }
    return job_may_use(job, line->row.prefix) ? line : NULL;
}

void settle(struct sheet *sheet, struct line *line, const struct job *job, const struct rule *rule)
{
    struct seq_row *row = &line->row;
    if (!line->live) {
        const char *name = job->ask.seq_name;
        row->seq_name = name && *name ? name : row->prefix;
        row->code_length = line_width(line, job);
        row->create_by = job->by;
        sheet_change(sheet, line);
    }

    int64_t accounted = line->ledger_top > 0 ? line->ledger_top : row->sequence;
    if (line->floor > 0 && row->sequence < line->floor) {
        row->sequence = line->floor;
        line->went_back = true;
        sheet_change(sheet, line);
    }
    if (rule->ledger)
        ledger_jump(sheet, line, accounted, NULL, "drawn without an entry");
}

int64_t ceiling_of(const struct sheet *sheet, const struct rule *rule, int64_t width)
{
    int64_t column = sheet->traits.max_sequence;
    return rule->refuse_overflow ? MIN(column, code_largest(width)) : column;
}

void note_use(const struct sheet *sheet, struct line *line, const struct rule *rule)
{
    int64_t ceiling = ceiling_of(sheet, rule, line->row.code_length);
    line->used = true;
    line->near_ceiling = !line->row.deleted && line->row.sequence >= ceiling - ceiling / 10;
}

static void decide_info(struct sheet *sheet, struct job *job)
{
    find_existing(sheet, job);
}

void decide(struct sheet *sheet, struct job *job)
{
    static void (*const rules[])(struct sheet *, struct job *) = {
        [JOB_DRAW] = decide_draw,       [JOB_GIVE_BACK] = decide_give_back,
        [JOB_CREATE] = decide_create,   [JOB_UPDATE] = decide_update,
        [JOB_ADVANCE] = decide_advance, [JOB_DELETE] = decide_delete,
        [JOB_VOID] = decide_void,       [JOB_PREVIEW] = decide_draw,
        [JOB_INFO] = decide_info,
    };
    job->answer = (struct answer){.status = SEQ_OK};
    rules[job->kind](sheet, job);
}
