/* Deciding create, update, advance, delete and void. */
#include "base/text.h"
#include "engine/decide.h"
#include "engine/ledger.h"

#include <inttypes.h>

static bool check_fits(const struct sheet *sheet, struct job *job)
{
    return job->ask.sequence <= sheet->traits.max_sequence ||
           job_fail(job, SEQ_EXHAUSTED, "sequence must be at most %" PRId64 " in this table",
                    sheet->traits.max_sequence);
}

static bool check_free(struct job *job, const struct line *wanted)
{
    return !wanted->live || job_fail(job, SEQ_DUPLICATE,
                                     "there is already a sequence with prefix %s", job->ask.prefix);
}

/* `act` would let codes be given out again. With a ledger, even force does not allow that. */
static bool check_forced(const struct line *line, struct job *job, const char *act)
{
    if (line->ledger_top >= 0)
        return job_fail(job, SEQ_WOULD_REPEAT,
                        "%s has ledger entries, so %s it is refused even with force; use a new "
                        "prefix",
                        line->row.prefix, act);
    return job->ask.force ||
           job_fail(job, SEQ_WOULD_REPEAT,
                    "%s has reached %" PRId64 ", so %s it could repeat codes; send force=true if "
                    "none of them is in use",
                    line->row.prefix, line_reached(line), act);
}

/* Applies the job's fields, and sets the counter to `sequence`. */
static void apply(struct sheet *sheet, struct line *line, struct job *job, int64_t sequence)
{
    const struct request *ask = &job->ask;
    struct seq_row *row = &line->row;
    struct rule rule = sheet_rule(sheet, job, line);
    settle(sheet, line, job, &rule);
    sheet_change(sheet, line);
    line->edited = true;
    job->answer.former_prefix = arena_strdup(&job->arena, line->stored.prefix);
    job->answer.former_sequence = line->stored.sequence;

    if (line->is_stored) {
        row->seq_name = ask->seq_name ? ask->seq_name : row->seq_name;
        row->update_by = job->by;
    }
    row->remark = ask->remark ? ask->remark : row->remark;
    row->sort = given_or(ask->sort, row->sort);
    row->code_length = given_or(ask->code_length, row->code_length);

    int64_t before = row->sequence;
    row->sequence = sequence;
    if (rule.ledger)
        ledger_jump(sheet, line, before, job->by, ask->reason);
    note_use(sheet, line, &rule);
}

void decide_create(struct sheet *sheet, struct job *job)
{
    struct line *line = sheet_line(sheet, job->ask.prefix);
    if (check_free(job, line) && check_fits(sheet, job))
        apply(sheet, line, job, MAX(line_reached(line), job->ask.sequence));
}

void decide_advance(struct sheet *sheet, struct job *job)
{
    struct line *line = find_by_prefix(sheet, job);
    if (line && check_fits(sheet, job))
        apply(sheet, line, job, MAX(line_reached(line), job->ask.sequence));
}

void decide_delete(struct sheet *sheet, struct job *job)
{
    struct line *line = find_existing(sheet, job);
    if (!line)
        return;
    bool risky = line_reached(line) > 0 || line->ledger_top >= 0;
    if (risky && !check_forced(line, job, "deleting"))
        return;
    line->row.deleted = true;
    line->forget_keys = true;
    apply(sheet, line, job, line_reached(line));
}

static bool check_version(const struct line *line, struct job *job)
{
    const struct request *ask = &job->ask;
    if (ask->version == ABSENT && (ask->sequence != ABSENT || ask->prefix))
        return job_fail(job, SEQ_NO_VERSION,
                        "version is needed to change sequence or prefix; read the record first");
    if (ask->version != ABSENT && ask->version != line->row.version)
        return job_fail(job, SEQ_STALE_VERSION,
                        "the record is at version %" PRId64 ", not %" PRId64 "; read it again",
                        line->row.version, ask->version);
    return true;
}

/* A series may have made a prefix with white space at its end, which comes back trimmed. */
static bool is_rename(const struct line *line, const char *prefix)
{
    size_t length = 0;
    const char *stored = text_trim(line->row.prefix, &length);
    return prefix && (strlen(prefix) != length || strncmp(prefix, stored, length) != 0);
}

static bool check_rename(const struct sheet *sheet, const struct line *line,
                         const struct line *wanted, struct job *job)
{
    const struct backend_config *backends = sheet->config->backends;
    size_t backend = config_rule(sheet->config, job->ask.prefix)->backend;
    if (!job_may_use(job, job->ask.prefix) || (wanted != line && !check_free(job, wanted)))
        return false;
    return backend == sheet->backend ||
           job_fail(job, SEQ_INVALID,
                    "the rules send prefix %s to backend %s, but this row is in backend %s; "
                    "create it there instead",
                    job->ask.prefix, backends[backend].name, backends[sheet->backend].name);
}

/* The overlap guard knows codes only by a row's present width. */
static bool check_width(const struct line *line, struct job *job, bool *risky)
{
    const char *own = line->row.prefix + text_stem_length(line->row.prefix);
    for (const struct line *other = line->family; other; other = other->relative) {
        const char *theirs = other->row.prefix + text_stem_length(other->row.prefix);
        if (other == line || !other->live ||
            !(g_str_has_prefix(own, theirs) || g_str_has_prefix(theirs, own)))
            continue;
        *risky |= line->ledger_top < 0;
        return job->ask.force ||
               job_fail(job, SEQ_WOULD_REPEAT,
                        "after a change of codeLength, prefix %s could repeat codes that %s gave "
                        "out; send force=true to change it anyway",
                        other->row.prefix, line->row.prefix);
    }
    return true;
}

void decide_update(struct sheet *sheet, struct job *job)
{
    const struct request *ask = &job->ask;
    struct line *line = find_existing(sheet, job);
    if (!line || !check_version(line, job))
        return;
    const struct line *wanted =
        is_rename(line, ask->prefix) ? sheet_line(sheet, ask->prefix) : NULL;
    if ((wanted && !check_rename(sheet, line, wanted, job)) || !check_fits(sheet, job))
        return;

    int64_t reached = line_reached(line);
    bool moves = ask->sequence != ABSENT && ask->sequence != line->row.sequence;
    int64_t sequence = moves ? ask->sequence : reached;
    bool lowers = sequence < reached;
    bool risky = lowers || (wanted && (reached > 0 || line->ledger_top >= 0));
    bool resizes = given_or(ask->code_length, line->row.code_length) != line->row.code_length;
    if ((risky && !check_forced(line, job, lowers ? "lowering" : "renaming")) ||
        (resizes && reached > 0 && !check_width(line, job, &risky)))
        return;

    if (wanted)
        line->row.prefix = ask->prefix;
    line->forget_keys = risky;
    apply(sheet, line, job, wanted && wanted != line ? MAX(sequence, wanted->floor) : sequence);
}

void decide_void(struct sheet *sheet, struct job *job)
{
    struct line *line = find_existing(sheet, job);
    if (line && !sheet_rule(sheet, job, line).ledger)
        job_fail(job, SEQ_INVALID, "prefix %s keeps no ledger; give it a rule with ledger: true",
                 job->ask.prefix);
    else if (line)
        ledger_void(sheet, line, job);
}
