#include "series/closures.h"

#include "base/scope.h"

static const char *name_for(struct txn *txn, const struct job *job)
{
    return job->member ? job->member->closures
                       : scope_add(&txn->arena, job->scope, job->ask.series);
}

void closures_ask(struct txn *txn, const struct job *job)
{
    txn_ask_meta(txn, META_CLOSURES, name_for(txn, job));
}

static void release_json(void *json)
{
    json_decref(json);
}

static json_t *closures_of(struct txn *txn, struct meta_state *meta)
{
    if (!meta->parsed) {
        meta->parsed = txn_keep(
            txn, NULL, meta_value(meta) ? json_loads(meta->meta.value, 0, NULL) : json_array(),
            release_json);
        if (!json_is_array((json_t *)meta->parsed))
            txn_fault_damaged(txn, meta);
    }
    return meta->parsed;
}

bool values_include(const char *values, const char *wanted)
{
    g_auto(GStrv) have = g_strsplit(values, "\t", -1);
    g_auto(GStrv) items = g_strsplit(wanted, "\t", -1);
    for (char **item = items; *item; item++)
        if (!g_strv_contains((const char *const *)have, *item))
            return false;
    return true;
}

static const char *text_in(const json_t *closure, const char *name)
{
    const char *text = json_string_value(json_object_get(closure, name));
    return text ? text : "";
}

static bool covers(const json_t *closure, const struct member *member)
{
    struct day_text day = clock_format_day(&member->period.day);
    const json_t *hour = json_object_get(closure, "hour");
    return strcmp(text_in(closure, "first"), day.text) <= 0 &&
           strcmp(day.text, text_in(closure, "last")) <= 0 &&
           (!hour || json_integer_value(hour) == member->period.date[DATE_HOUR]) &&
           values_include(member->values, text_in(closure, "values"));
}

struct closure closures_find(struct txn *txn, const struct member *member)
{
    struct meta_state *meta = txn_meta(txn, META_CLOSURES, member->closures);
    const json_t *closures = meta_value(meta) ? closures_of(txn, meta) : NULL;
    for (size_t i = json_array_size(closures); i-- > 0;) {
        const json_t *closure = json_array_get(closures, i);
        if (covers(closure, member))
            return (struct closure){json_flag_at(closure, "closed"),
                                    json_number_at(closure, "setAt")};
    }
    return (struct closure){0};
}

bool closures_check(struct txn *txn, struct job *job, struct row_state *row)
{
    struct closure closure = job->member ? closures_find(txn, job->member) : (struct closure){0};
    return !closure.is_closed || row_details(txn, row)->limits.opened_at > closure.set_at ||
           job_fail(job, SEQ_EXHAUSTED,
                    "series %s is closed for %s; draw for another period, or remove the limit with "
                    "closed=none",
                    job->member->series, clock_format_day(&job->member->period.day).text);
}

/* Whether the one covers all that the other does. */
static bool outdates(const json_t *one, const json_t *other)
{
    const json_t *hour = json_object_get(one, "hour");
    return strcmp(text_in(one, "first"), text_in(other, "first")) <= 0 &&
           strcmp(text_in(other, "last"), text_in(one, "last")) <= 0 &&
           (!hour || json_equal(hour, json_object_get(other, "hour"))) &&
           values_include(text_in(other, "values"), text_in(one, "values"));
}

void closures_set(struct txn *txn, const struct job *job, bool closed)
{
    const struct period *period = job->selection.period;
    struct meta_state *meta = txn_meta(txn, META_CLOSURES, name_for(txn, job));
    json_t *closures = closures_of(txn, meta);
    GDate first, last;
    period_bounds(period, &first, &last);
    json_t *closure =
        json_pack("{ss ss ss so* sb sI}", "values", job->selection.named_values, "first",
                  clock_format_day(&first).text, "last", clock_format_day(&last).text, "hour",
                  period->parts & 1U << DATE_HOUR ? json_integer(period->date[DATE_HOUR]) : NULL,
                  "closed", closed, "setAt", (json_int_t)g_get_real_time());
    for (size_t i = json_array_size(closures); i-- > 0;)
        if (outdates(closure, json_array_get(closures, i)))
            json_array_remove(closures, i);
    /* An opening is kept too, or importing an older export would close the period again. */
    json_array_append_new(closures, closure);
    txn_put_meta(txn, meta, json_take_text(&txn->arena, json_incref(closures)));
}

bool closures_are_well_formed(const json_t *closures)
{
    bool good = json_is_array(closures);
    for (size_t i = 0; good && i < json_array_size(closures); i++) {
        json_t *closure = json_array_get(closures, i);
        good =
            json_unpack_ex(closure, NULL, JSON_VALIDATE_ONLY | JSON_STRICT, "{ss ss ss s?i sb sI}",
                           "values", "first", "last", "hour", "closed", "setAt") == 0 &&
            clock_parse_day(text_in(closure, "first"), &(GDate){0}) &&
            clock_parse_day(text_in(closure, "last"), &(GDate){0});
    }
    return good;
}

bool closures_merge(struct txn *txn, const struct seq_meta *given)
{
    struct meta_state *meta = txn_meta(txn, META_CLOSURES, given->name);
    json_t *ours = closures_of(txn, meta);
    json_auto_t *theirs = json_loads(given->value, 0, NULL);
    size_t before = json_array_size(ours);
    for (size_t i = 0; i < json_array_size(theirs); i++) {
        json_t *closure = json_array_get(theirs, i);
        size_t place = json_array_size(ours);
        bool is_outdated = false;
        for (; place > 0 && json_number_at(json_array_get(ours, place - 1), "setAt") >=
                                json_number_at(closure, "setAt");
             place--)
            is_outdated |= outdates(json_array_get(ours, place - 1), closure);
        if (!is_outdated)
            json_array_insert(ours, place, closure);
    }
    if (json_array_size(ours) > before)
        txn_put_meta(txn, meta, json_take_text(&txn->arena, json_incref(ours)));
    return json_array_size(ours) > before;
}
