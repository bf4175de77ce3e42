#include "ops/params.h"

#include "base/scope.h"
#include "base/text.h"
#include "overlap/register.h"

enum {
    EXTRAS_MAX = 100 /* more than the longest pattern has room for */
};

static bool fail_unknown(const struct op *op, const char *name, struct job *job)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const struct seq_field *const *each = op->descriptor.params; *each; each++)
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*each)->name);
    return job_fail(job, SEQ_INVALID, "%.64s is no parameter of %s, which takes %s", name,
                    op->descriptor.name, known->str);
}

/* Variables and settings are judged later, by the series. `room` is the most that there can be. */
static bool keep_extra(struct job *job, const struct seq_param *param, size_t room)
{
    struct request *ask = &job->ask;
    if (!g_utf8_validate(param->name, -1, NULL) || !g_utf8_validate(param->value, -1, NULL))
        return job_fail(job, SEQ_INVALID, "%.64s must be UTF-8 text without a NUL", param->name);
    if (ask->extra_count == EXTRAS_MAX)
        return job_fail(job, SEQ_INVALID, "there may be at most %d vars and settings", EXTRAS_MAX);
    for (size_t i = 0; i < ask->extra_count; i++)
        if (g_ascii_strcasecmp(ask->extras[i].name, param->name) == 0)
            return job_fail(job, SEQ_INVALID, "%.64s is given twice", param->name);
    if (!ask->extras)
        ask->extras = arena_new(&job->arena, struct seq_param, room);
    ask->extras[ask->extra_count++] = (struct seq_param){arena_strdup(&job->arena, param->name),
                                                         arena_strdup(&job->arena, param->value)};
    return true;
}

static bool names_variable(const struct seq_param *param)
{
    return *param->name == *VARIABLE_MARK && g_str_has_prefix(param->name, VARIABLE_MARK);
}

static bool read_one(const struct op *op, const struct field *field, const struct seq_param *param,
                     size_t count, struct job *job)
{
    if (field->shape.kind == SEQ_RECORD && !names_variable(param))
        return job_fail(job, SEQ_INVALID, "vars must name each variable, as in vars.branch=BER");
    if (field->type == FIELD_OTHER)
        return keep_extra(job, param, count);
    /* Forms send their empty fields too. But an empty tenant must never pass for none. */
    if (op->naming == BY_EITHER && !*param->value && count > 1 &&
        strcmp(param->name, "tenant") != 0)
        return true;

    struct seq_error error;
    struct request *ask = &job->ask;
    if (!field_read(field, param->value, ask, &job->arena, &error))
        return job_fail(job, SEQ_INVALID, "%s", error.message);
    if (field->offset == offsetof(struct request, prefix) &&
        strcmp(ask->prefix, param->value) != 0 && text_is_name(param->value, PREFIX_MAX))
        ask->untrimmed = arena_strdup(&job->arena, param->value);
    return true;
}

/* A record that is posted back whole has a null tenant, but its id cannot reach another's row. */
static bool names_id(const struct op *op, const struct seq_param *params, size_t count)
{
    const char *id = seq_setting(&(struct seq_settings){params, count}, "id");
    return id && *id && field_find(op->descriptor.params, "id") >= 0;
}

static bool read_each(const struct op *op, const struct seq_param *params, size_t count,
                      struct job *job)
{
    unsigned seen = 0;
    job->cacheable = true;
    for (const struct seq_param *param = params; param < params + count; param++) {
        bool is_variable = names_variable(param);
        int index = field_find(op->descriptor.params, is_variable ? "vars" : param->name);
        if (index < 0)
            return fail_unknown(op, param->name, job);
        if (!param->value && strcmp(param->name, "tenant") == 0 && !names_id(op, params, count))
            return job_fail(
                job, SEQ_INVALID,
                "tenant must not be null; leave it out for the sequences without a tenant");
        if (!param->value)
            continue;
        if (!is_variable && (seen & 1U << index))
            return job_fail(job, SEQ_INVALID, "%s is given twice", param->name);
        seen |= is_variable ? 0 : 1U << index;

        const struct field *field = field_of(op->descriptor.params[index]);
        job->cacheable &= field->cacheable;
        if (!read_one(op, field, param, count, job))
            return false;
    }
    return true;
}

static bool check_naming(const struct op *op, struct job *job)
{
    const struct request *ask = &job->ask;
    bool named = ask->prefix || ask->series || ask->id != ABSENT;
    if (ask->prefix && ask->series)
        return job_fail(job, SEQ_INVALID, "prefix and series exclude each other; give one of them");
    if (op->action && !op->action->on_series && !ask->series && (ask->date || ask->extra_count > 0))
        return job_fail(job, SEQ_INVALID, "%s needs a series", ask->date ? "date" : "vars");
    if (!named && (op->naming == BY_PREFIX || (op->naming == BY_PREFIX_OR_CODE && !ask->list.code)))
        return job_fail(job, SEQ_INVALID, NO_PREFIX);
    if ((op->naming == BY_ID && ask->id == ABSENT) || (op->naming == BY_EITHER && !named))
        return job_fail(job, SEQ_NO_ID, "id%s is needed to say which sequence",
                        op->naming == BY_ID ? "" : " or prefix");
    if (op->naming != BY_ID && op->naming != BY_EITHER && ask->id != ABSENT &&
        (ask->prefix || ask->series))
        return job_fail(job, SEQ_INVALID, "id excludes prefix and series; give one of them");
    return true;
}

/* The one place where a tenant becomes a scope. */
static bool read_tenant(struct job *job)
{
    struct request *ask = &job->ask;
    const struct caller *caller = &job->caller;
    if (caller->tenant && ask->tenant && strcmp(caller->tenant, ask->tenant) != 0)
        return job_fail(job, SEQ_FORBIDDEN, "token %s acts only for tenant %s", caller->name,
                        caller->tenant);
    /* It would pass for another tenant's name, and start that tenant's codes again. */
    if (ask->tenant && !text_is_as_seen(ask->tenant))
        return job_fail(job, SEQ_INVALID, "tenant must be " AS_SEEN);
    ask->tenant = caller->tenant ? caller->tenant : ask->tenant;
    job->scope = scope_of_tenant(&job->arena, ask->tenant);
    ask->prefix = scope_add(&job->arena, job->scope, ask->prefix);
    ask->untrimmed = scope_add(&job->arena, job->scope, ask->untrimmed);
    return true;
}

bool params_read(const struct op *op, const struct seq_param *params, size_t count, struct job *job)
{
    if (!read_each(op, params, count, job) || !check_naming(op, job) ||
        (op->check && !op->check(job)) || !read_tenant(job))
        return false;
    job->terms.prints_no_code = op->prints_no_code;
    if (job->ask.prefix) {
        int64_t width = op->action->draws ? job->ask.draw.length : 0;
        job->terms.form =
            code_form_of(&job->arena, job->ask.prefix, MAX(width, CODE_DEFAULT_WIDTH));
        job->terms.prefix_as_seen = prefix_as_seen(&job->arena, job->ask.prefix);
    }
    return true;
}
