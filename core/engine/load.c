#include "engine/load.h"

#include "base/text.h"
#include "engine/copy.h"
#include "engine/ledger.h"
#include "engine/overlap.h"

/* A spelling that jobs draw from. */
struct target {
    int64_t demand;
    bool may_overlap;   /* its codes end in the counter */
    struct run covered; /* the codes whose longer neighbours have been asked for */
};

/* Jobs in a row that need the same rows read. A busy prefix makes a whole group one of these. */
struct want {
    const struct job *job; /* the first */
    int64_t demand;        /* how many numbers they draw */
};

struct loader {
    struct engine *engine;
    struct link *link;
    struct sheet *sheet;
    struct group *group;
    GArray *wants;
    GHashTable *targets;
    GPtrArray *named; /* the lines that the jobs name */

    /* The next search. */
    GHashTable *asked;
    GPtrArray *prefixes;
    GArray *ranges;
    GArray *ids;
};

static void ask(void *context, const char *low, const char *high)
{
    struct loader *loader = context;
    struct arena *arena = &loader->sheet->arena;
    if (high) {
        struct seq_range range = {arena_strdup(arena, low), arena_strdup(arena, high)};
        g_array_append_val(loader->ranges, range);
    } else if (!g_hash_table_contains(loader->asked, low)) {
        char *prefix = arena_strdup(arena, low);
        g_hash_table_add(loader->asked, prefix);
        g_ptr_array_add(loader->prefixes, prefix);
    }
}

static enum seq_outcome search(struct loader *loader)
{
    struct link *link = loader->link;
    struct seq_row_search search = {
        sizeof search,         (const char *const *)loader->prefixes->pdata,
        loader->prefixes->len, (const struct seq_range *)(void *)loader->ranges->data,
        loader->ranges->len,   (const int64_t *)(void *)loader->ids->data,
        loader->ids->len};
    if (search.prefix_count + search.range_count + search.id_count > 0)
        TRY(link->driver->rows_find(link->store, &search, sheet_add_row, loader->sheet,
                                    &link->error));
    g_ptr_array_set_size(loader->prefixes, 0);
    g_array_set_size(loader->ranges, 0);
    g_array_set_size(loader->ids, 0);
    return SEQ_DONE;
}

static bool draw_alike(const struct job *job, const struct job *other)
{
    return job->kind == JOB_DRAW && other->kind == JOB_DRAW &&
           job->form.width == other->form.width && strcmp(job->ask.prefix, other->ask.prefix) == 0;
}

static void add_wants(GArray *wants, const struct job *job)
{
    while (job) {
        struct want want = {.job = job};
        do {
            if (job->kind == JOB_DRAW || job->kind == JOB_PREVIEW)
                want.demand += job->ask.size;
            job = job->next;
        } while (job && draw_alike(job, want.job));
        g_array_append_val(wants, want);
    }
}

static const struct want *want_at(const struct loader *loader, guint index)
{
    return &g_array_index(loader->wants, struct want, index);
}

/* Asks for the longer prefixes that could print the `demand` codes after `reached`. */
static void cover(struct loader *loader, struct target *target, int64_t width, int64_t reached,
                  int64_t demand)
{
    struct run *run = &target->covered;
    if (!target->may_overlap || reached < 0 || reached == INT64_MAX ||
        width > CODE_MAX_STORED_WIDTH)
        return;
    int64_t last = reached + MIN(demand, INT64_MAX - reached);
    if (run->width == width && run->first <= reached + 1 && run->last >= last)
        return;
    *run = (struct run){run->prefix, width, reached + 1, last};
    overlap_ask_longer(run, ask, loader);
}

static void add_target(struct loader *loader, const struct want *want)
{
    const struct job *job = want->job;
    struct target *target = g_hash_table_lookup(loader->targets, job->ask.prefix);
    if (!target) {
        target = arena_new(&loader->sheet->arena, struct target, 1);
        target->covered.prefix = job->ask.prefix;
        g_hash_table_insert(loader->targets, (void *)job->ask.prefix, target);
        ask(loader, job->ask.prefix, NULL);
        target->may_overlap = !strstr(job->ask.prefix, CODE_COUNTER);
        if (target->may_overlap)
            overlap_ask_shorter(job->ask.prefix, ask, loader);
    }
    target->demand += want->demand;
}

/*
 * The longer neighbours depend on the counter, which is yet to be read. Mostly it is where we left
 * it, so asking for those of the remembered one, with room for latecomers, saves a second search.
 */
static void guess(void *prefix, void *value, void *context)
{
    struct loader *loader = context;
    struct target *target = value;
    struct recollection known;
    if (!target->covered.width && memory_recall(&loader->engine->memory, prefix, &known))
        cover(loader, target, known.width, known.sequence,
              MAX(target->demand, known.pace + known.pace / 2));
}

static enum seq_outcome load_named_rows(struct loader *loader, const struct job *first)
{
    guint known = loader->wants->len;
    add_wants(loader->wants, first);
    for (guint i = known; i < loader->wants->len; i++) {
        const struct want *want = want_at(loader, i);
        const struct job *job = want->job;
        if (want->demand > 0)
            add_target(loader, want);
        else if (job->ask.prefix)
            ask(loader, job->ask.prefix, NULL);
        if (job->ask.id != ABSENT)
            g_array_append_val(loader->ids, job->ask.id);
    }
    g_hash_table_foreach(loader->targets, guess, loader);
    return search(loader);
}

/*
 * The first search takes a round trip and any wait for locks, in which the clients that the last
 * commit answered have asked again. Mostly they name the same rows, and so join for nothing.
 */
static enum seq_outcome load_latecomers(struct loader *loader)
{
    struct group *group = loader->group;
    const struct job *last = group->jobs.last;
    if (group->admit)
        group->admit(group);
    return last->next ? load_named_rows(loader, last->next) : SEQ_DONE;
}

static void name_line(struct loader *loader, struct line *line, const struct want *want,
                      GPtrArray *with_ledger)
{
    const struct job *job = want->job;
    if (!line)
        return;
    if (!line->named)
        g_ptr_array_add(loader->named, line);
    line->named = true;
    line->demand += want->demand;

    /* An edit must respect entries even if the ledger has since been turned off. */
    bool edits = !job_shares(job) && !job_reads(job);
    if (!line->ledger_read && (edits || sheet_rule(loader->sheet, job, line).ledger)) {
        line->ledger_read = true;
        g_ptr_array_add(with_ledger, line);
    }
}

enum seq_outcome load_ledger_tops(struct link *link, struct sheet *sheet, const GPtrArray *lines)
{
    if (lines->len == 0)
        return SEQ_DONE;
    const char **prefixes = arena_new(&sheet->arena, const char *, lines->len);
    int64_t *tops = arena_new(&sheet->arena, int64_t, lines->len);
    for (guint i = 0; i < lines->len; i++)
        prefixes[i] = ((const struct line *)lines->pdata[i])->row.prefix;
    TRY(link->driver->entries_top(link->store, prefixes, lines->len, tops, &link->error));
    for (guint i = 0; i < lines->len; i++) {
        struct line *line = lines->pdata[i];
        line->ledger_top = tops[i];
        line->floor = MAX(line->floor, tops[i]);
    }
    return SEQ_DONE;
}

/* A row that is not where we left it was deleted, renamed or lost. Its old id tells which. */
static enum seq_outcome load_floor(struct loader *loader, struct line *line)
{
    struct sheet *sheet = loader->sheet;
    struct recollection known;
    if (!memory_recall(&loader->engine->memory, line->row.prefix, &known) ||
        known.sequence <= line->row.sequence)
        return SEQ_DONE;
    if (!sheet_line_by_id(sheet, known.id)) {
        g_array_append_val(loader->ids, known.id);
        TRY(search(loader));
    }
    const struct line *former = sheet_line_by_id(sheet, known.id);
    line->floor = memory_floor(&known, former ? &former->stored : NULL, sheet->traits.max_version);
    line->lost_width = line->floor > 0 ? known.width : 0;
    return SEQ_DONE;
}

static enum seq_outcome load_history(struct loader *loader)
{
    struct sheet *sheet = loader->sheet;
    g_autoptr(GPtrArray) with_ledger = g_ptr_array_new();
    for (guint i = 0; i < loader->wants->len; i++) {
        const struct want *want = want_at(loader, i);
        const struct job *job = want->job;
        if (job->ask.prefix)
            name_line(loader, sheet_line(sheet, job->ask.prefix), want, with_ledger);
        if (job->ask.id != ABSENT)
            name_line(loader, sheet_line_by_id(sheet, job->ask.id), want, with_ledger);
    }
    for (guint i = 0; i < loader->named->len; i++) {
        struct line *line = loader->named->pdata[i];
        line->rival = strays_find(loader->engine->strays, line->row.prefix, &line->rival_sequence);
        TRY(load_floor(loader, line));
    }
    return load_ledger_tops(loader->link, sheet, with_ledger);
}

static void ask_for_family(struct loader *loader, const struct line *line)
{
    g_autofree char *nines = g_strnfill(PREFIX_MAX, '9');
    g_autofree char *low = g_strconcat(line->row.prefix, "0", NULL);
    g_autofree char *high = g_strconcat(line->row.prefix, nines, NULL);
    overlap_ask_shorter(line->row.prefix, ask, loader);
    ask(loader, low, high);
}

static enum seq_outcome load_neighbours(struct loader *loader)
{
    for (guint i = 0; i < loader->wants->len; i++) {
        const struct job *job = want_at(loader, i)->job;
        if (want_at(loader, i)->demand > 0) {
            const struct line *line = sheet_line(loader->sheet, job->ask.prefix);
            cover(loader, g_hash_table_lookup(loader->targets, job->ask.prefix),
                  line_width(line, job), line_reached(line), line->demand);
        } else if (job->kind == JOB_UPDATE && job->ask.code_length != ABSENT) {
            const struct line *line = sheet_line_by_id(loader->sheet, job->ask.id);
            if (line && line->row.code_length != job->ask.code_length)
                ask_for_family(loader, line);
        }
    }
    return search(loader);
}

static enum seq_outcome load_keys(struct link *link, struct sheet *sheet, const struct jobs *jobs)
{
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    FOR_EACH_JOB (job, jobs) {
        if (!job->ask.key)
            continue;
        struct seq_key key = {.scope = sheet_line(sheet, job->ask.prefix)->row.prefix,
                              .key = job->ask.key};
        g_array_append_val(wanted, key);
        key.scope = job->series_scope;
        if (key.scope)
            g_array_append_val(wanted, key);
    }
    if (wanted->len == 0)
        return SEQ_DONE;
    return link->driver->keys_find(link->store, (const struct seq_key *)(void *)wanted->data,
                                   wanted->len, sheet_add_key, sheet, &link->error);
}

static void add_covering(void *context, const struct seq_entry *entry)
{
    struct sheet *sheet = context;
    struct seq_entry copy = copy_entry(&sheet->arena, entry);
    g_array_append_val(sheet->covering, copy);
}

enum seq_outcome load_covering(struct link *link, struct sheet *sheet, const char *prefix,
                               int64_t first, int64_t last)
{
    struct seq_entry_filter filter = {
        sizeof filter, prefix, NULL, first, last, {.ascending = true, .limit = PAGE_MAX}};
    g_array_set_size(sheet->covering, 0);
    return link->driver->entries_list(link->store, &filter, add_covering, sheet, NULL,
                                      &link->error);
}

static enum seq_outcome load_all(struct loader *loader)
{
    struct sheet *sheet = loader->sheet;
    const struct job *first = loader->group->jobs.first;
    TRY(load_named_rows(loader, first));
    TRY(load_latecomers(loader));
    if (first->kind > JOB_PREVIEW)
        return SEQ_DONE;
    TRY(load_history(loader));
    TRY(load_neighbours(loader));
    if (first->kind != JOB_VOID)
        return load_keys(loader->link, sheet, &loader->group->jobs);

    const char *prefix = sheet_line(sheet, first->ask.prefix)->row.prefix;
    struct parsed_code code;
    if (!ledger_parse(&sheet->arena, first, prefix, &code))
        return SEQ_DONE;
    return load_covering(loader->link, sheet, prefix, code.number, code.number);
}

enum seq_outcome load(struct engine *engine, struct link *link, struct sheet *sheet,
                      struct group *group)
{
    g_autoptr(GArray) wants = g_array_new(FALSE, FALSE, sizeof(struct want));
    g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    g_autoptr(GHashTable) asked = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) prefixes = g_ptr_array_new();
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct seq_range));
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    return load_all(&(struct loader){engine, link, sheet, group, wants, targets, named, asked,
                                     prefixes, ranges, ids});
}
