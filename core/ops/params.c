#include "ops/params.h"

#include "base/clock.h"
#include "ops/series.h"

enum {
    DEFAULT_PAGE_SIZE = 10
};

static bool fail_unknown(const struct op *op, const char *name, struct job *job)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const struct seq_field *const *each = op->face.params; *each; each++)
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*each)->name);
    return job_fail(job, SEQ_INVALID, "%.64s is no parameter of %s, which takes %s", name,
                    op->face.name, known->len ? known->str : "none");
}

static bool read_each(const struct op *op, const struct seq_param *params, size_t count,
                      struct job *job, bool *has_variables)
{
    unsigned seen = 0;
    for (const struct seq_param *param = params; param < params + count; param++) {
        bool variable = g_str_has_prefix(param->name, VARIABLE_MARK);
        int index = field_find(op->face.params, variable ? "vars" : param->name);
        if (index < 0)
            return fail_unknown(op, param->name, job);
        *has_variables |= variable && param->value;
        if (variable || !param->value)
            continue;

        const struct field *field = field_of(op->face.params[index]);
        struct seq_error error;
        if (field->type == FIELD_OTHER)
            return job_fail(job, SEQ_INVALID,
                            "vars must name each variable, as in vars.branch=BER");
        if (seen & 1U << index)
            return job_fail(job, SEQ_INVALID, "%s is given twice", param->name);
        seen |= 1U << index;
        /* Forms send their empty fields too. */
        if (op->naming == BY_EITHER && !*param->value && count > 1)
            continue;
        if (!field_read(field, param->value, &job->ask, &job->arena, &error))
            return job_fail(job, SEQ_INVALID, "%s", error.message);
    }
    return true;
}

static bool check_naming(const struct op *op, struct job *job, bool has_variables)
{
    const struct request *ask = &job->ask;
    bool named = ask->prefix || ask->series;
    if (ask->prefix && ask->series)
        return job_fail(job, SEQ_INVALID, "prefix and series exclude each other; give one of them");
    if (!ask->series && (ask->date || has_variables))
        return job_fail(job, SEQ_INVALID, "%s needs a series", ask->date ? "date" : "vars");
    if (op->naming == BY_PREFIX && !named)
        return job_fail(job, SEQ_INVALID, NO_PREFIX);
    if (ask->id == ABSENT && (op->naming == BY_ID || (op->naming == BY_EITHER && !named)))
        return job_fail(job, SEQ_NO_ID, "id%s is needed to say which sequence",
                        op->naming == BY_ID ? "" : " or prefix");
    if (op->kind == JOB_DRAW && ask->prefix && strstr(ask->prefix, CODE_COUNTER))
        return job_fail(job, SEQ_INVALID, "prefix must not hold {n}; draw from its series instead");
    return true;
}

static bool check_required(struct job *job)
{
    if (job->kind == JOB_ADVANCE && job->ask.sequence == ABSENT)
        return job_fail(job, SEQ_INVALID, "sequence is needed: the number to advance to");
    if (job->kind == JOB_VOID && !job->ask.code)
        return job_fail(job, SEQ_INVALID, "code is needed: the code to void");
    return true;
}

static void apply_defaults(struct job *job)
{
    struct request *ask = &job->ask;
    if (job->kind == JOB_DRAW || job->kind == JOB_PREVIEW) {
        ask->size = ask->size < 0 ? 1 : ask->size;
    } else if (job->kind == JOB_LEDGER_STRETCH) {
        ask->current = 1;
        ask->size = PAGE_MAX;
        ask->after = given_or(ask->after, 0);
    } else {
        ask->current = MAX(ask->current, 1);
        ask->size = ask->size < 1 ? DEFAULT_PAGE_SIZE : ask->size;
    }
    if (ask->prefix)
        job->form = code_form_of(&job->arena, ask->prefix, MAX(ask->length, CODE_DEFAULT_WIDTH));
}

bool params_read(const struct config *with_series, const struct op *op,
                 const struct seq_param *params, size_t count, struct job *job)
{
    bool has_variables = false;
    if (!read_each(op, params, count, job, &has_variables) ||
        !check_naming(op, job, has_variables) || !check_required(job))
        return false;
    apply_defaults(job);
    return !job->ask.series || series_resolve(with_series, job, params, count, clock_unix());
}
