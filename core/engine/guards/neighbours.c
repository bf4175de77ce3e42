#include "engine/guards/neighbours.h"

#include "base/scope.h"
#include "base/text.h"
#include "engine/action.h"
#include "engine/engine.h"
#include "engine/guards/floors.h"
#include "engine/guards/register.h"
#include "engine/rules.h"

#include <inttypes.h>

/* A prefix, or a range of them, that was asked for. */
struct place {
    const char *low;
    const char *high;
    struct place *next;
};

struct neighbour {
    struct row_state *row;
    struct layout layout;
    struct details elsewhere; /* its widths are what the prefix has printed in another database */
    struct neighbour *next;
};

/* The neighbours of one run. A prefix has several where its jobs differ in date or width. */
struct search {
    struct run run;
    bool has_shapes; /* a guess comes before the shapes are read, and so lacks their places */
    struct place *places;
    struct neighbour *neighbours;
    guint rows_seen; /* how many rows the sheet had when the neighbours were gathered */
    struct search *next;
};

struct asking {
    struct loader *loader;
    const char *scope;
    const char *own;       /* prefix, which is no neighbour of itself */
    struct search *search; /* or NULL */
};

static void ask(void *context, const char *low, const char *high)
{
    const struct asking *asking = context;
    struct arena *arena = &asking->loader->sheet.arena;
    if (!high && g_strcmp0(low, asking->own) == 0)
        return;
    struct place *place = arena_new(arena, struct place, 1);
    place->low = arena_concat(arena, asking->scope, low, NULL);
    place->high = high ? arena_concat(arena, asking->scope, high, NULL) : NULL;
    loader_ask(asking->loader, place->low, place->high);
    if (asking->search) {
        place->next = asking->search->places;
        asking->search->places = place;
        floors_find_foreign(asking->loader, place->low, place->high, asking->loader->foreign);
    }
}

static void ask_for_run(struct loader *loader, const struct job *job, struct search *search,
                        bool by_shape)
{
    struct sheet *sheet = &loader->sheet;
    struct asking asking = {loader, job->scope, unscoped(job->ask.prefix), search};
    const struct run *run = &search->run;
    if (by_shape && !shapes_exist(sheet, job->scope))
        return;
    for (int64_t digits = code_digits(run->first, run->form.width);
         digits <= code_digits(run->last, run->form.width); digits++) {
        struct run part = {by_shape ? form_for_open_rows(&sheet->arena, run->form) : run->form,
                           run->first, run->last};
        if (!run_narrow(&part, digits))
            continue;
        if (by_shape)
            shapes_ask_rows(sheet, job->scope, run_mask(&sheet->arena, &part), ask, &asking);
        else
            overlap_ask_plain(code_format(&sheet->arena, &part.form, part.first),
                              code_format(&sheet->arena, &part.form, part.last), ask, &asking);
    }
}

static bool covers(const struct search *search, const struct run *run)
{
    const struct run *known = &search->run;
    return known->first <= run->first && known->last >= run->last &&
           known->form.width == run->form.width;
}

static struct search *find_search(struct sheet *sheet, const struct job *job, const struct run *run)
{
    struct at_hand *at_hand = job->ask.prefix == sheet->at_hand.prefix ? &sheet->at_hand : NULL;
    if (at_hand && at_hand->search && covers(at_hand->search, run))
        return at_hand->search;
    struct search *search = g_hash_table_lookup(sheet->searches, job->ask.prefix);
    while (search && !(covers(search, run) && strcmp(search->run.form.head, run->form.head) == 0 &&
                       strcmp(search->run.form.tail, run->form.tail) == 0))
        search = search->next;
    if (at_hand)
        at_hand->search = search;
    return search;
}

/* Returns NULL where the job's codes need no neighbours, or cannot be printed at all. */
static struct search *search_for(struct loader *loader, const struct job *job, int64_t width,
                                 int64_t reached, int64_t demand)
{
    struct sheet *sheet = &loader->sheet;
    if (job->terms.prints_no_code || (job->rule.allow_overlap && sheet->traits.exact) ||
        reached < 0 || reached == INT64_MAX || width > CODE_MAX_STORED_WIDTH)
        return NULL;
    struct run run = {{job->terms.form.head, job->terms.form.tail, width},
                      reached + 1,
                      reached + MIN(demand, INT64_MAX - reached)};
    struct search *search = find_search(sheet, job, &run);
    if (search)
        return search;

    search = arena_new(&sheet->arena, struct search, 1);
    *search =
        (struct search){.run = run, .next = g_hash_table_lookup(sheet->searches, job->ask.prefix)};
    g_hash_table_insert(sheet->searches, (void *)job->ask.prefix, search);
    ask_for_run(loader, job, search, false);
    return search;
}

void neighbours_guess(struct loader *loader, const struct job *job, int64_t demand)
{
    struct recent_row known;
    if (recent_rows_find(&loader->engine->recent, job->ask.prefix, &known) && known.width > 0)
        search_for(loader, job, known.width, known.sequence,
                   MAX(demand, known.pace + known.pace / 2));
}

bool neighbours_ask(struct loader *loader, const struct job *job, const struct row_state *row,
                    int64_t demand)
{
    struct search *search =
        search_for(loader, job, row_width(row, job), row_last_number(row, job), demand);
    if (!search || search->has_shapes)
        return false;
    ask_for_run(loader, job, search, true);
    search->has_shapes = true;
    return true;
}

void neighbours_ask_for_code(struct loader *loader, const char *scope, const char *code)
{
    struct asking asking = {.loader = loader, .scope = scope};
    overlap_ask_plain(code, code, ask, &asking);
    shapes_ask_rows(&loader->sheet, scope, code, ask, &asking);
}

enum seq_outcome neighbours_load(struct loader *loader)
{
    struct sheet *sheet = &loader->sheet;
    TRY(loader_search(loader));
    for (guint i = 0; i < loader->foreign->len; i++)
        sheet_row(sheet, loader->foreign->pdata[i]);
    for (guint i = 0; i < sheet->rows->len; i++) {
        const struct row_state *row = sheet->rows->pdata[i];
        if (!row->details)
            details_ask(sheet, row->row.prefix);
    }
    TRY(loader_search(loader));
    for (guint i = 0; i < loader->foreign->len; i++)
        TRY(floors_load(loader, sheet_row(sheet, loader->foreign->pdata[i])));
    g_ptr_array_set_size(loader->foreign, 0);
    return SEQ_DONE;
}

static void add_neighbour(struct sheet *sheet, struct search *search, struct row_state *row)
{
    struct neighbour *neighbour = arena_new(&sheet->arena, struct neighbour, 1);
    *neighbour = (struct neighbour){row, layout_of(&sheet->arena, unscoped(row->row.prefix)),
                                    NO_DETAILS, search->neighbours};
    details_add_marked_widths(&sheet->arena, &neighbour->elsewhere, ABSENT, &row->history.foreign);
    if (!sheet->traits.exact)
        layout_fold(&sheet->arena, &neighbour->layout);
    search->neighbours = neighbour;
}

static void gather_range(struct sheet *sheet, struct search *search, const struct place *place)
{
    for (GTreeNode *node = g_tree_lower_bound(sheet_rows_in_order(sheet), place->low);
         node && strcmp(g_tree_node_key(node), place->high) <= 0; node = g_tree_node_next(node))
        add_neighbour(sheet, search, g_tree_node_value(node));
}

/* Among them are rows that do not exist yet, but that an earlier job of the group may create. */
static void gather(struct sheet *sheet, struct search *search)
{
    if (search->rows_seen == sheet->rows->len)
        return;
    search->rows_seen = sheet->rows->len;
    search->neighbours = NULL;
    /* Only the database knows which rows its collation put in which place. */
    for (guint i = 0; !sheet->traits.exact && i < sheet->rows->len; i++)
        add_neighbour(sheet, search, sheet->rows->pdata[i]);
    for (const struct place *place = search->places; sheet->traits.exact && place;
         place = place->next) {
        struct row_state *row = place->high ? NULL : sheet_find_row(sheet, place->low);
        if (row)
            add_neighbour(sheet, search, row);
        else if (place->high)
            gather_range(sheet, search, place);
    }
}

struct clash {
    const struct row_state *row; /* NULL if there is none */
    int64_t first;
    struct code_form form; /* as it was compared */
    struct printed printed;
};

/* Makes `clash` the earliest so far, given that the neighbour has printed at these widths. */
static void compare(struct clash *clash, const struct run *run, const struct neighbour *neighbour,
                    const struct former_width *widths, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct printed printed = {&neighbour->layout, widths[i].width, widths[i].reached};
        int64_t first = overlap_first(run, &printed);
        if (first > 0 && (!clash->row || first < clash->first))
            *clash = (struct clash){neighbour->row, first, run->form, printed};
    }
}

static struct clash first_clash(struct sheet *sheet, const struct search *search,
                                const struct row_state *own, struct run run)
{
    struct clash clash = {0};
    struct run for_open_rows = {form_for_open_rows(&sheet->arena, run.form), run.first, run.last};
    for (const struct neighbour *each = search->neighbours; each; each = each->next) {
        struct row_state *row = each->row;
        const struct run *compared = each->layout.has_open_date ? &for_open_rows : &run;
        if (row == own)
            continue;
        if (row->live) {
            const struct details *details = row_details(sheet, row);
            compare(&clash, compared, each,
                    &(struct former_width){row->row.code_length, row_reached(row)}, 1);
            compare(&clash, compared, each, details->widths, details->width_count);
        }
        compare(&clash, compared, each, each->elsewhere.widths, each->elsewhere.width_count);
    }
    return clash;
}

/* The number to advance to, so that the same draw gets past the neighbours that it may know. */
static int64_t way_out(struct sheet *sheet, const struct job *job, const struct search *search,
                       const struct row_state *own, struct run run, int64_t count,
                       struct clash clash)
{
    int64_t clear = 0;
    while (clash.row && job_covers(job, clash.row->row.prefix) &&
           (clear = overlap_last(&clash.form, clash.first, &clash.printed)) <= INT64_MAX - count)
        clash = first_clash(sheet, search, own, (struct run){run.form, clear + 1, clear + count});
    return clear;
}

/* Between two check digits the search may have to try every number, so a block is kept short. */
static void shorten_block(const struct search *search, const struct job *job, struct run *run)
{
    const struct check_digit *check = NULL;
    bool has_checks = code_find_check(run->form.tail, &check) != NULL;
    for (const struct neighbour *each = search->neighbours; each; each = each->next)
        has_checks |= each->layout.has_check;
    if (has_checks && run->last - run->first >= MAX(DRAW_MAX, job->errand.fewest))
        run->last = run->first + MAX(DRAW_MAX, job->errand.fewest) - 1;
}

/* An advance by prefix alone would make a missing row with the default width. */
static const char *how_to_advance(struct sheet *sheet, const struct row_state *row,
                                  const struct job *job, int64_t width)
{
    if (row->live || width == CODE_DEFAULT_WIDTH)
        return "";
    return job->ask.series
               ? arena_printf(&sheet->arena, " (through series %s, which gives it its width)",
                              job->ask.series)
               : arena_printf(&sheet->arena, " (create it first, with codeLength %" PRId64 ")",
                              width);
}

bool neighbours_check(struct sheet *sheet, const struct row_state *row, struct job *job,
                      struct run *run)
{
    struct search *search = find_search(sheet, job, run);
    if (!search || !search->has_shapes)
        return job_fail(job, SEQ_INTERNAL, "the neighbours of %s were not read; nothing was spent",
                        job->ask.prefix);
    gather(sheet, search);
    if (!search->neighbours)
        return true;

    bool is_block = job->action->by_cache;
    if (is_block)
        shorten_block(search, job, run);
    struct run compared = *run;
    if (!sheet->traits.exact)
        compared.form =
            (struct code_form){text_fold(&sheet->arena, run->form.head),
                               text_fold(&sheet->arena, run->form.tail), run->form.width};
    struct clash clash = first_clash(sheet, search, row, compared);
    if (clash.row && is_block && clash.first - run->first >= job->errand.fewest)
        run->last = clash.first - 1;
    else if (clash.row && !job_covers(job, clash.row->row.prefix))
        return job_fail(
            job, SEQ_OVERLAP,
            "the next codes of %s are among those of a sequence that this token may not "
            "use; an administrator must advance it past them",
            job->ask.prefix);
    else if (clash.row)
        return job_fail(job, SEQ_OVERLAP,
                        "%s is a code that prefix %s has already passed; advance %s to %" PRId64
                        " to go on after its codes%s",
                        code_format(&sheet->arena, &run->form, clash.first), clash.row->row.prefix,
                        job->ask.prefix,
                        way_out(sheet, job, search, row, compared,
                                is_block ? job->errand.fewest : job->ask.count, clash),
                        how_to_advance(sheet, row, job, run->form.width));
    return true;
}
