#include "txn/details.h"

#include "base/error.h"

/* Gives the details an array of their own, with room for one more. */
static struct former_width *copy_widths(struct arena *arena, struct details *details)
{
    struct former_width *widths =
        arena_lengthen(arena, details->widths, details->width_count, sizeof *widths);
    details->widths = widths;
    return widths;
}

bool details_add_width(struct arena *arena, struct details *details, struct former_width former)
{
    size_t i = 0;
    while (i < details->width_count && details->widths[i].width != former.width)
        i++;
    if (former.reached <= (i < details->width_count ? details->widths[i].reached : 0))
        return false;
    copy_widths(arena, details)[i] = former;
    details->width_count = MAX(details->width_count, i + 1);
    return true;
}

void details_cut(struct arena *arena, struct details *details, int64_t sequence)
{
    details->start = MIN(details->start - 1, sequence) + 1;
    details->kept = MIN(details->kept, sequence);
    details->reuse_above = MIN(details->reuse_above, sequence);
    struct former_width *widths = copy_widths(arena, details);
    for (size_t i = 0; i < details->width_count; i++)
        widths[i].reached = MIN(widths[i].reached, sequence);
}

void details_merge(struct arena *arena, struct details *details, const struct details *other)
{
    details->edits.known = MAX(details->edits.known, other->edits.known);
    details->start = MAX(details->start, other->start);
    details->kept = MAX(details->kept, other->kept);
    details->reuse_above = MAX(details->reuse_above, other->reuse_above);
    details->cached |= other->cached;
    details->ledger |= other->ledger;
    details->refuse_overflow |= other->refuse_overflow;
    if (other->limits.set_at > details->limits.set_at || details->limits.set_at == 0)
        details->limits = other->limits;
    for (size_t i = 0; i < other->width_count; i++)
        details_add_width(arena, details, other->widths[i]);
    for (size_t i = 0; i < other->key_scopes.count; i++)
        texts_add(arena, &details->key_scopes, other->key_scopes.items[i]);
    for (size_t i = 0; i < other->series.count; i++)
        texts_add(arena, &details->series, other->series.items[i]);
    details->gapless = details->gapless ? details->gapless : other->gapless;
    details->max_length = details->max_length ? details->max_length : other->max_length;
    if (g_strcmp0(other->latest_day, details->latest_day) > 0)
        details->latest_day = other->latest_day;
}

static json_t *texts_to_json(const struct texts *texts)
{
    json_t *list = texts->count > 0 ? json_array() : NULL;
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(list, json_string(texts->items[i]));
    return list;
}

static json_t *number_unless(int64_t number, int64_t usual)
{
    return number == usual ? NULL : json_integer(number);
}

json_t *details_to_json(const struct details *details)
{
    json_t *widths = details->width_count > 0 ? json_array() : NULL;
    for (size_t i = 0; i < details->width_count; i++)
        json_array_append_new(widths, json_pack("[II]", (json_int_t)details->widths[i].width,
                                                (json_int_t)details->widths[i].reached));

    const struct limits *limits = &details->limits;
    /* clang-format off */
    return json_pack("{so* so* so* so* so* so* so* so* ss* so* so* so* so* so* so* ss* so* ss* "
                     "so*}",
                     "edits", number_unless(details->edits.made, 0),
                     "knownEdits", number_unless(details->edits.known, details->edits.made),
                     "start", number_unless(details->start, 1),
                     "kept", number_unless(details->kept, 0),
                     "ledger", details->ledger ? json_true() : NULL,
                     "refuseOverflow", details->refuse_overflow ? json_true() : NULL,
                     "cached", details->cached ? json_true() : NULL,
                     "max", number_unless(limits->max, ABSENT),
                     "validUntil", limits->valid_until,
                     "closed", limits->closed ? json_true() : NULL,
                     "limitsSetAt", number_unless(limits->set_at, 0),
                     "formerWidths", widths,
                     "keyScopes", texts_to_json(&details->key_scopes),
                     "series", texts_to_json(&details->series),
                     "openedAt", number_unless(limits->opened_at, 0),
                     "gapless", details->gapless ? gapless_names[details->gapless] : NULL,
                     "maxLength", number_unless(details->max_length, 0),
                     "latestDate", details->latest_day,
                     "reuseAbove", number_unless(details->reuse_above, 0));
    /* clang-format on */
}

static bool read_lists(struct arena *arena, json_t *json, struct details *details,
                       struct seq_error *error)
{
    const json_t *widths = json_object_get(json, "formerWidths");
    for (size_t i = 0; i < json_array_size(widths); i++) {
        json_int_t width = 0;
        json_int_t reached = 0;
        if (json_unpack(json_array_get(widths, i), "[II!]", &width, &reached) != 0 ||
            width > CODE_MAX_STORED_WIDTH)
            return error_set(error, "formerWidths must hold pairs of a width and a counter");
        details_add_width(arena, details, (struct former_width){width, reached});
    }
    const json_t *scopes = json_object_get(json, "keyScopes");
    for (size_t i = 0; i < json_array_size(scopes); i++) {
        const char *scope = json_string_value(json_array_get(scopes, i));
        if (!scope || *scope != '\t')
            return error_set(error, "keyScopes must hold the scopes of series' keys");
        texts_add(arena, &details->key_scopes, scope);
    }
    const json_t *series = json_object_get(json, "series");
    for (size_t i = 0; i < json_array_size(series); i++) {
        if (!json_is_string(json_array_get(series, i)))
            return error_set(error, "series must hold names");
        texts_add(arena, &details->series, json_string_value(json_array_get(series, i)));
    }
    return true;
}

bool details_from_json(struct arena *arena, json_t *json, struct details *details,
                       struct seq_error *error)
{
    json_int_t edits = 0, known = 0, start = 1, kept = 0, max = ABSENT, set_at = 0;
    json_int_t opened_at = 0, max_length = 0, reuse_above = 0;
    int ledger = 0, refuses = 0, cached = 0, closed = 0;
    const char *until = NULL, *latest = NULL, *gapless = gapless_names[GAPLESS_NONE];
    json_error_t problem;
    /* clang-format off */
    int failed = json_unpack_ex(json, &problem, JSON_STRICT,
                                "{s?I s?I s?I s?I s?b s?b s?b s?I s?s s?b s?I s?[*] s?[*] s?[*] "
                                "s?I s?s s?I s?s s?I}",
                                "edits", &edits, "knownEdits", &known, "start", &start,
                                "kept", &kept, "ledger", &ledger,
                                "refuseOverflow", &refuses, "cached", &cached,
                                "max", &max, "validUntil", &until,
                                "closed", &closed, "limitsSetAt", &set_at, "formerWidths",
                                "keyScopes", "series", "openedAt", &opened_at, "gapless", &gapless,
                                "maxLength", &max_length, "latestDate", &latest,
                                "reuseAbove", &reuse_above);
    /* clang-format on */
    *details =
        (struct details){.edits = {edits, MAX(edits, known), edits},
                         .start = MAX(start, 1),
                         .kept = kept,
                         .reuse_above = reuse_above,
                         .ledger = ledger,
                         .refuse_overflow = refuses,
                         .cached = cached,
                         .max_length = max_length,
                         .latest_day = arena_strdup(arena, latest),
                         .limits = {max, arena_strdup(arena, until), closed, opened_at, set_at}};
    while (strcmp(gapless, gapless_names[details->gapless]) != 0)
        if (!gapless_names[++details->gapless])
            return error_set(error, "gapless must be serial or parallel");
    if (!read_lists(arena, json, details, error))
        return false;
    if (until && !clock_parse_day(until, &(GDate){0}))
        return error_set(error, "validUntil must be a day such as 2026-12-31");
    return !failed || error_set(error, "details must be as export writes them: %s", problem.text);
}

void details_ask(struct txn *txn, const char *prefix)
{
    txn_ask_meta(txn, META_DETAILS, prefix);
}

static const void *parse_details(struct arena *arena, const char *text)
{
    json_auto_t *json = json_loads(text, 0, NULL);
    struct details details;
    struct seq_error ignored;
    return json && details_from_json(arena, json, &details, &ignored) ? arena_copy(arena, &details)
                                                                      : NULL;
}

struct details *details_of(struct txn *txn, const char *prefix)
{
    struct meta_state *state = txn_meta(txn, META_DETAILS, prefix);
    if (state->parsed)
        return state->parsed;
    const struct details *stored =
        state->meta.value ? txn_parse(txn, state, parse_details) : &NO_DETAILS;
    if (!stored)
        txn_fault_damaged(txn, state);
    struct details *details = state->parsed = arena_new(&txn->arena, struct details, 1);
    *details = stored ? *stored : NO_DETAILS;
    return details;
}

struct details *row_details(struct txn *txn, struct row_state *row)
{
    if (!row->details)
        row->details = details_of(txn, row->row.prefix);
    return row->details;
}

void details_save(struct txn *txn, const char *prefix)
{
    struct meta_state *state = txn_meta(txn, META_DETAILS, prefix);
    const char *value = json_take_text(&txn->arena, details_to_json(details_of(txn, prefix)));
    value = g_strcmp0(value, "{}") == 0 ? NULL : value;
    if (g_strcmp0(value, state->meta.value) != 0)
        txn_put_meta(txn, state, value);
}
