#include "overlap/neighbours.h"

#include "base/scope.h"
#include "base/text.h"
#include "overlap/register.h"
#include "txn/row.h"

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
    struct neighbour *next;
};

/* The neighbours of one run. A prefix has several where its jobs differ in date or width. */
struct search {
    struct code_run run;
    bool has_shapes; /* a guess comes before the shapes are read, and so lacks their places */
    struct place *places;
    struct neighbour *neighbours;
    guint rows_seen; /* how many rows the working copy had when the neighbours were gathered */
    struct search *next;
};

struct asking {
    struct txn *txn;
    const char *scope;
    const char *own;       /* prefix, which is no neighbour of itself */
    struct search *search; /* or NULL */
};

static void ask(void *context, const char *low, const char *high)
{
    const struct asking *asking = context;
    struct arena *arena = &asking->txn->arena;
    if (!high && g_strcmp0(low, asking->own) == 0)
        return;
    struct place *place = arena_new(arena, struct place, 1);
    place->low = arena_concat(arena, asking->scope, low, NULL);
    place->high = high ? arena_concat(arena, asking->scope, high, NULL) : NULL;
    txn_ask_row(asking->txn, place->low, place->high);
    if (asking->search) {
        place->next = asking->search->places;
        asking->search->places = place;
    }
}

/*
 * The codes of a mask follow no order that prefixes could be found by. So a few are looked up one
 * by one, and more by all prefixes that start as they do, unless that would be every prefix.
 */
static void ask_for_masked_run(struct txn *txn, struct asking *asking, const struct code_run *run,
                               bool by_shape)
{
    const int64_t few = *run->form.head ? 4 : 2000;
    int64_t step = run->last - run->first < few ? 1 : run->last - run->first + 1;
    for (int64_t first = run->first; first <= run->last; first += step) {
        const char *template = code_run_template(
            &txn->arena, &(struct code_run){run->form, first, first + (step - 1)});
        if (by_shape)
            shapes_ask_rows(txn, asking->scope, template, ask, asking);
        else if (step == 1)
            overlap_ask_plain(template, template, ask, asking);
        else
            overlap_ask_template(template, strlen(run->form.head), ask, asking);
    }
}

static void ask_for_run(struct txn *txn, const struct job *job, struct search *search,
                        bool by_shape)
{
    struct asking asking = {txn, job->scope, unscoped(job->ask.prefix), search};
    const struct code_run *run = &search->run;
    if (by_shape && !shapes_exist(txn, job->scope))
        return;
    if (run->form.counter) {
        ask_for_masked_run(txn, &asking, run, by_shape);
        return;
    }
    for (int64_t digits = code_digits(run->first, run->form.width);
         digits <= code_digits(run->last, run->form.width); digits++) {
        struct code_run part = {by_shape ? form_for_open_rows(&txn->arena, run->form) : run->form,
                                run->first, run->last};
        if (!code_run_narrow(&part, digits))
            continue;
        if (by_shape)
            shapes_ask_rows(txn, job->scope, code_run_template(&txn->arena, &part), ask, &asking);
        else
            overlap_ask_plain(code_format(&txn->arena, &part.form, part.first),
                              code_format(&txn->arena, &part.form, part.last), ask, &asking);
    }
}

static bool covers(const struct search *search, const struct code_run *run)
{
    const struct code_run *known = &search->run;
    return known->first <= run->first && known->last >= run->last &&
           known->form.width == run->form.width;
}

/* The working copy's searches, by prefix. */
static GHashTable *searches_of(struct txn *txn)
{
    static const char owner;
    GHashTable *searches = txn_scratch(txn, &owner);
    return searches ? searches
                    : txn_keep(txn, &owner, g_hash_table_new(g_str_hash, g_str_equal),
                               (GDestroyNotify)g_hash_table_unref);
}

static struct search *find_search(struct txn *txn, const struct job *job,
                                  const struct code_run *run)
{
    struct search *search = g_hash_table_lookup(searches_of(txn), job->ask.prefix);
    while (search && !(covers(search, run) && strcmp(search->run.form.head, run->form.head) == 0 &&
                       strcmp(search->run.form.tail, run->form.tail) == 0))
        search = search->next;
    return search;
}

/* Returns NULL where the job's codes need no neighbours, or cannot be printed at all. */
static struct search *search_for(struct txn *txn, const struct job *job, struct code_form form,
                                 int64_t reached, int64_t demand)
{
    int64_t largest = form.counter ? form.counter->largest : INT64_MAX;
    if (job->terms.prints_no_code || (job->rule.allow_overlap && txn->traits.exact) ||
        reached < 0 || reached >= largest || form.width > CODE_MAX_STORED_WIDTH)
        return NULL;
    struct code_run run = {form, reached + 1, reached + MIN(demand, largest - reached)};
    struct search *search = find_search(txn, job, &run);
    if (search)
        return search;

    search = arena_new(&txn->arena, struct search, 1);
    *search =
        (struct search){.run = run, .next = g_hash_table_lookup(searches_of(txn), job->ask.prefix)};
    g_hash_table_insert(searches_of(txn), (void *)job->ask.prefix, search);
    ask_for_run(txn, job, search, false);
    return search;
}

void neighbours_guess(struct txn *txn, const struct job *job, int64_t demand)
{
    struct recent_row known;
    struct code_form form = job->terms.form;
    if (form.counter || !recent_rows_find(&txn->database->recent, job->ask.prefix, &known) ||
        known.width <= 0)
        return;
    form.width = known.width;
    search_for(txn, job, form, known.sequence, MAX(demand, known.pace + known.pace / 2));
}

bool neighbours_ask(struct txn *txn, const struct job *job, const struct row_state *row,
                    int64_t reached, int64_t demand)
{
    struct search *search = search_for(txn, job, row_form(&txn->arena, row, job), reached, demand);
    if (!search || search->has_shapes)
        return false;
    ask_for_run(txn, job, search, true);
    search->has_shapes = true;
    return true;
}

void neighbours_ask_for_code(struct txn *txn, const char *scope, const char *code)
{
    struct asking asking = {.txn = txn, .scope = scope};
    overlap_ask_plain(code, code, ask, &asking);
    shapes_ask_rows(txn, scope, code, ask, &asking);
}

static void add_neighbour(struct txn *txn, struct search *search, struct row_state *row)
{
    struct neighbour *neighbour = arena_new(&txn->arena, struct neighbour, 1);
    *neighbour =
        (struct neighbour){row, layout_of(&txn->arena, row->row.prefix), search->neighbours};
    if (!txn->traits.exact)
        layout_fold(&txn->arena, &neighbour->layout);
    search->neighbours = neighbour;
}

static void gather_range(struct txn *txn, struct search *search, const struct place *place)
{
    for (GTreeNode *node = g_tree_lower_bound(txn_rows_in_order(txn), place->low);
         node && strcmp(g_tree_node_key(node), place->high) <= 0; node = g_tree_node_next(node))
        add_neighbour(txn, search, g_tree_node_value(node));
}

/* Among them are rows that do not exist yet, but that an earlier job of the group may create. */
static void gather(struct txn *txn, struct search *search)
{
    if (search->rows_seen == txn->rows->len)
        return;
    search->rows_seen = txn->rows->len;
    search->neighbours = NULL;
    /* Only the database knows which rows its collation put in which place. */
    for (guint i = 0; !txn->traits.exact && i < txn->rows->len; i++)
        add_neighbour(txn, search, txn->rows->pdata[i]);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const struct place *place = search->places; txn->traits.exact && place;
         place = place->next) {
        struct row_state *row = place->high ? NULL : txn_find_row(txn, place->low);
        if (row && g_hash_table_add(seen, row))
            add_neighbour(txn, search, row);
        else if (place->high)
            gather_range(txn, search, place);
    }
}

struct clash {
    const struct row_state *row; /* NULL if there is none */
    int64_t first;
    struct code_form form; /* as it was compared */
    struct printed printed;
};

/* Makes `clash` the earliest so far, given that the neighbour has printed at these widths. */
static void compare(struct clash *clash, const struct code_run *run,
                    const struct neighbour *neighbour, const struct former_width *widths,
                    size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct printed printed = {&neighbour->layout, widths[i].width, widths[i].reached};
        int64_t first = overlap_first(run, &printed);
        if (first > 0 && (!clash->row || first < clash->first))
            *clash = (struct clash){neighbour->row, first, run->form, printed};
    }
}

static struct clash first_clash(struct txn *txn, const struct search *search,
                                const struct row_state *own, struct code_run run)
{
    struct clash clash = {0};
    struct code_run for_open_rows = {form_for_open_rows(&txn->arena, run.form), run.first,
                                     run.last};
    for (const struct neighbour *each = search->neighbours; each; each = each->next) {
        struct row_state *row = each->row;
        const struct code_run *compared = each->layout.has_open_date ? &for_open_rows : &run;
        if (row == own || !row->live)
            continue;
        const struct details *details = row_details(txn, row);
        compare(&clash, compared, each,
                &(struct former_width){row->row.code_length, row_reached(row)}, 1);
        compare(&clash, compared, each, details->widths, details->width_count);
    }
    return clash;
}

/* The number to advance to, so that the same draw gets past the neighbours that it may know. */
static int64_t way_out(struct txn *txn, const struct job *job, const struct search *search,
                       const struct row_state *own, struct code_run run, int64_t count,
                       struct clash clash)
{
    const int64_t tries_max = 20000; /* where numbers must be tried one by one; it is only advice */
    int64_t largest = run.form.counter ? run.form.counter->largest : INT64_MAX;
    int64_t clear = 0;
    for (int64_t tries = 0; clash.row && job_covers(job, clash.row->row.prefix);) {
        clear = overlap_last(&clash.form, clash.first, &clash.printed);
        tries += overlap_is_slow(&run.form, clash.printed.layout) ? MAX(count, 10) : 1;
        if (clear > largest - count || tries > tries_max)
            break;
        clash =
            first_clash(txn, search, own, (struct code_run){run.form, clear + 1, clear + count});
    }
    return clear;
}

/*
 * With masks, or between two check digits, the search may have to try every number, so a block is
 * kept short.
 */
static void shorten_block(const struct search *search, const struct job *job, struct code_run *run)
{
    const struct check_digit *check = NULL;
    bool is_slow = code_find_check(run->form.tail, &check) != NULL;
    for (const struct neighbour *each = search->neighbours; each; each = each->next)
        is_slow |= each->layout.has_check || overlap_is_slow(&run->form, &each->layout);
    if (is_slow && run->last - run->first >= MAX(DRAW_MAX, job->ask.draw.fewest))
        run->last = run->first + MAX(DRAW_MAX, job->ask.draw.fewest) - 1;
}

/* An advance by prefix alone would make a missing row with the default width. */
static const char *how_to_advance(struct txn *txn, const struct row_state *row,
                                  const struct job *job, int64_t width)
{
    if (row->live || width == CODE_DEFAULT_WIDTH)
        return "";
    return job->ask.series
               ? arena_printf(&txn->arena, " (through series %s, which gives it its width)",
                              job->ask.series)
               : arena_printf(&txn->arena, " (create it first, with codeLength %" PRId64 ")",
                              width);
}

bool neighbours_check(struct txn *txn, const struct row_state *row, struct job *job,
                      struct code_run *run)
{
    struct search *search = find_search(txn, job, run);
    if (!search || !search->has_shapes)
        return job_fail(job, SEQ_INTERNAL, "the neighbours of %s were not read; nothing was spent",
                        job->ask.prefix);
    gather(txn, search);
    if (!search->neighbours)
        return true;

    bool is_block = job->action->by_cache;
    if (is_block)
        shorten_block(search, job, run);
    struct code_run compared = *run;
    if (!txn->traits.exact)
        compared.form = (struct code_form){text_fold(&txn->arena, run->form.head),
                                           text_fold(&txn->arena, run->form.tail), run->form.width,
                                           run->form.counter};
    struct clash clash = first_clash(txn, search, row, compared);
    if (clash.row && is_block && clash.first - run->first >= job->ask.draw.fewest)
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
                        code_format(&txn->arena, &run->form, clash.first), clash.row->row.prefix,
                        job->ask.prefix,
                        way_out(txn, job, search, row, compared,
                                is_block ? job->ask.draw.fewest : job->ask.draw.count, clash),
                        how_to_advance(txn, row, job, run->form.width));
    return true;
}
