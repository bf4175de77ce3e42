#include "engine/guards/floors.h"

#include "engine/engine.h"

#include <inttypes.h>

void floors_raise(struct row_history *history, const struct mark *mark)
{
    if (mark->sequence > history->floor) {
        history->floor = mark->sequence;
        history->floor_width = mark->width;
    }
}

/* Schema 1 counts no edits, so there any newer version of the same row has to pass for one. */
static enum seq_outcome load_from_recent_rows(struct loader *loader, struct row_state *row)
{
    struct sheet *sheet = &loader->sheet;
    struct recent_row known;
    if (!recent_rows_find(&loader->engine->recent, row->row.prefix, &known))
        return SEQ_DONE;
    row->history.edits = MAX(row->history.edits, known.edits);
    if (known.sequence <= row->row.sequence)
        return SEQ_DONE;

    bool explained = edit_explains(row_details(sheet, row), known.edits);
    if (!has_schema_2(&sheet->traits)) {
        if (!sheet_row_by_id(sheet, known.id))
            loader_ask_id(loader, known.id);
        TRY(loader_search(loader));
        const struct row_state *former = sheet_row_by_id(sheet, known.id);
        explained =
            former && recent_row_is_older(&known, &former->stored, sheet->traits.max_version);
    }
    if (!explained)
        floors_raise(&row->history,
                     &(struct mark){.sequence = known.sequence, .width = known.width});
    return SEQ_DONE;
}

static bool is_below_mark(struct loader *loader, struct row_state *row, struct mark *mark)
{
    bool found = witness_find_mark(loader->engine->witness, row->row.prefix, mark);
    if (found)
        row->history.edits = mark->edits;
    if (!found || edit_explains(row_details(&loader->sheet, row), mark->edits))
        *mark = (struct mark){0};
    return mark->sequence > MAX(row->row.sequence, 0);
}

static void load_from_witness(struct loader *loader, struct row_state *row)
{
    struct engine *engine = loader->engine;
    struct arena *arena = &loader->sheet.arena;
    struct mark *mark = &row->history.mark;
    if (!is_below_mark(loader, row, mark))
        return;
    /* Another process may have given numbers back while we waited for the row. */
    witness_follow(engine->witness);
    if (!is_below_mark(loader, row, mark))
        return;

    if (mark->database == engine->standing.number) {
        floors_raise(&row->history, mark);
        row->history.below_mark = true;
        return;
    }
    struct witnessed other = {.backend = "?", .address = "?"};
    witness_find_database(engine->witness, &(struct witnessed){.number = mark->database}, arena,
                          &other);
    row->history.foreign = *mark;
    row->history.foreign_in = arena_printf(arena, "backend %s at %s", other.backend, other.address);
}

enum seq_outcome floors_load(struct loader *loader, struct row_state *row)
{
    struct row_history *history = &row->history;
    if (history->loaded)
        return SEQ_DONE;
    history->loaded = true;
    history->database = loader->engine->standing.number;
    history->misrouted_in =
        misrouted_find(loader->engine->misrouted, row->row.prefix, &history->misrouted_at);
    load_from_witness(loader, row);
    return load_from_recent_rows(loader, row);
}

static void add_if_foreign(struct loader *loader, const struct mark *mark, GPtrArray *prefixes)
{
    const struct engine *engine = loader->engine;
    if (mark->database != engine->standing.number &&
        config_rule(engine->config, mark->prefix).backend == engine->backend)
        g_ptr_array_add(prefixes, (void *)mark->prefix);
}

void floors_find_foreign(struct loader *loader, const char *low, const char *high,
                         GPtrArray *prefixes)
{
    struct witness *witness = loader->engine->witness;
    struct mark mark;
    if (!loader->engine->standing.has_predecessor)
        return;
    if (witness_find_mark(witness, low, &mark))
        add_if_foreign(loader, &mark, prefixes);
    for (const char *after = low;
         high && witness_list_marks(witness, after, &loader->sheet.arena, &mark, 1) > 0 &&
         strcmp(mark.prefix, high) <= 0;
         after = mark.prefix)
        add_if_foreign(loader, &mark, prefixes);
}

void floors_adopt(struct sheet *sheet, struct row_state *row)
{
    struct details *details = row_details(sheet, row);
    if (!has_schema_2(&sheet->traits))
        return;
    if (row->live && details_add_marked_widths(&sheet->arena, details, MAX(row->row.code_length, 0),
                                               &row->history.mark))
        details_save(sheet, row->row.prefix);
    if (row->history.edits <= details->edits.known)
        return;
    details->edits.known = row->history.edits;
    /* A lost edit may have been a rewind, after which numbers inside a jump were drawn. */
    details->kept = MAX(details->kept, row->stored.sequence);
    details_save(sheet, row->row.prefix);
}

bool floors_lack_mark(struct sheet *sheet, struct row_state *row, int64_t number)
{
    const struct mark *mark = &row->history.mark;
    if (!row->live || row->history.database == 0 || number > row->row.sequence ||
        row->history.floor > row->row.sequence)
        return false;
    struct past_widths past = details_past_widths(row_details(sheet, row));
    return mark->database != row->history.database || mark->sequence < number ||
           mark->past.bits != past.bits || mark->past.reached < past.reached;
}

void floors_ensure_mark(struct sheet *sheet, struct row_state *row, int64_t number)
{
    if (!floors_lack_mark(sheet, row, number))
        return;
    floors_adopt(sheet, row);
    /* A new version also keeps a cache from giving back numbers that the mark includes. */
    sheet_change(sheet, row);
}

bool floors_check_route(const struct sheet *sheet, const struct row_state *row, struct job *job,
                        const struct rule *rule)
{
    const struct row_history *history = &row->history;
    const char *backend = sheet_backend_name(sheet);
    if (rule->backend != sheet->backend)
        return job_fail(job, SEQ_WOULD_REPEAT,
                        "backend %s stores %s as %s, which the rules send to backend %s; give "
                        "both spellings one rule, or move the row with export and import",
                        backend, job->ask.prefix, row->row.prefix,
                        sheet->config->backends[rule->backend].name);
    if (history->misrouted_at > row_reached(row))
        return job_fail(job, SEQ_WOULD_REPEAT,
                        "the rules send %s to backend %s, where it stands at %" PRId64
                        ", but it has reached %" PRId64 " in backend %s; stop every server and "
                        "move it with micro-seq export and import",
                        job->ask.prefix, backend, row_reached(row), history->misrouted_at,
                        history->misrouted_in);
    if (history->foreign.sequence > row_reached(row))
        return job_fail(job, SEQ_WOULD_REPEAT,
                        "%s stands at %" PRId64 " in backend %s, but reached %" PRId64
                        " in another database (%s); correct the configuration, move it with "
                        "micro-seq export and import, or go on above it with micro-seq recover",
                        job->ask.prefix, row_reached(row), backend, history->foreign.sequence,
                        job->caller.tenant ? "an administrator can see which"
                                           : history->foreign_in);
    return true;
}
