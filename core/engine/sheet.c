#include "engine/sheet.h"

#include "base/clock.h"
#include "base/text.h"
#include "engine/copy.h"

static guint hash_key(const void *pointer)
{
    const struct seq_key *key = pointer;
    return g_str_hash(key->scope) * 31 + g_str_hash(key->key);
}

static gboolean same_key(const void *one, const void *other)
{
    const struct seq_key *a = one;
    const struct seq_key *b = other;
    return strcmp(a->key, b->key) == 0 && strcmp(a->scope, b->scope) == 0;
}

void sheet_init(struct sheet *sheet, const struct config *config, size_t backend,
                const struct seq_traits *traits)
{
    *sheet = (struct sheet){
        .config = config,
        .backend = backend,
        .traits = *traits,
        .now = clock_unix(),
        .lines = g_ptr_array_new(),
        .by_spelling = g_hash_table_new(g_str_hash, g_str_equal),
        .by_id = g_hash_table_new(g_int64_hash, g_int64_equal),
        .families = g_hash_table_new(g_str_hash, g_str_equal),
        .receipts = g_hash_table_new(hash_key, same_key),
        .covering = g_array_new(FALSE, FALSE, sizeof(struct seq_entry)),
        .entries = g_array_new(FALSE, FALSE, sizeof(struct seq_entry)),
    };
}

void sheet_clear(struct sheet *sheet)
{
    if (!sheet->lines)
        return;
    g_ptr_array_unref(sheet->lines);
    g_hash_table_unref(sheet->by_spelling);
    g_hash_table_unref(sheet->by_id);
    g_hash_table_unref(sheet->families);
    g_hash_table_unref(sheet->receipts);
    g_array_unref(sheet->covering);
    g_array_unref(sheet->entries);
    arena_clear(&sheet->arena);
    *sheet = (struct sheet){0};
}

/* The prefix without its trailing digits; and without case and accents where the table has none. */
static char *family_name(const struct sheet *sheet, const char *prefix)
{
    char *stem = g_strndup(prefix, text_stem_length(prefix));
    if (sheet->traits.exact)
        return stem;

    g_autofree char *folded = g_utf8_casefold(stem, -1);
    g_autofree char *split = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKD);
    GString *plain = g_string_new(NULL);
    for (const char *p = split; *p; p = g_utf8_next_char(p))
        if (!g_unichar_ismark(g_utf8_get_char(p)))
            g_string_append_unichar(plain, g_utf8_get_char(p));
    g_free(stem);
    return g_string_free(plain, FALSE);
}

static void join_family(struct sheet *sheet, struct line *line)
{
    g_autofree char *name = family_name(sheet, line->row.prefix);
    line->family = g_hash_table_lookup(sheet->families, name);
    if (line->family) {
        line->relative = line->family->relative;
        line->family->relative = line;
    } else {
        line->family = line;
        g_hash_table_insert(sheet->families, arena_strdup(&sheet->arena, name), line);
    }
}

static struct line *add_line(struct sheet *sheet, const struct seq_row *row)
{
    struct line *line = arena_new(&sheet->arena, struct line, 1);
    line->row = copy_row(&sheet->arena, row);
    line->row.prefix = row->prefix ? line->row.prefix : "";
    line->stored = line->row;
    line->ledger_top = -1;
    g_ptr_array_add(sheet->lines, line);
    join_family(sheet, line);
    return line;
}

static void add_spelling(struct sheet *sheet, const char *spelling, struct line *line)
{
    struct line *known = g_hash_table_lookup(sheet->by_spelling, spelling);
    if (!known) {
        g_hash_table_insert(sheet->by_spelling, arena_strdup(&sheet->arena, spelling), line);
    } else if (known != line) {
        known->twin = line->row.id;
        line->twin = known->row.id;
    }
}

void sheet_add_row(void *context, const struct seq_row *row, const char *spelling)
{
    struct sheet *sheet = context;
    struct line *line = sheet_line_by_id(sheet, row->id);
    if (!line) {
        line = add_line(sheet, row);
        line->is_stored = true;
        line->live = !row->deleted;
        g_hash_table_insert(sheet->by_id, &line->stored.id, line);
    }
    if (line->live)
        add_spelling(sheet, spelling ? spelling : line->row.prefix, line);
}

struct line *sheet_line(struct sheet *sheet, const char *prefix)
{
    struct line *line = g_hash_table_lookup(sheet->by_spelling, prefix);
    if (!line) {
        line = add_line(sheet, &(struct seq_row){.prefix = prefix});
        add_spelling(sheet, prefix, line);
    }
    return line;
}

struct line *sheet_line_by_id(const struct sheet *sheet, int64_t id)
{
    return g_hash_table_lookup(sheet->by_id, &id);
}

void sheet_add_key(void *context, const struct seq_key *key)
{
    struct sheet *sheet = context;
    struct receipt *receipt = arena_new(&sheet->arena, struct receipt, 1);
    receipt->key = copy_key(&sheet->arena, key);
    g_hash_table_add(sheet->receipts, receipt);
}

struct receipt *sheet_receipt(const struct sheet *sheet, const char *scope, const char *key)
{
    return g_hash_table_lookup(sheet->receipts, &(struct seq_key){.scope = scope, .key = key});
}

void sheet_change(const struct sheet *sheet, struct line *line)
{
    int64_t version = line->stored.version;
    if (line->is_stored)
        line->row.version = version < sheet->traits.max_version ? version + 1 : 0;
    line->live = true;
    line->changed = true;
}

struct rule sheet_rule(const struct sheet *sheet, const struct job *job, const struct line *line)
{
    if (!job->rule)
        return *config_rule(sheet->config, line->stored.prefix);

    struct rule rule = *job->rule;
    if (!sheet->traits.exact) {
        const struct rule *stored = config_rule(sheet->config, line->stored.prefix);
        rule.backend = stored->backend;
        rule.refuse_overflow |= stored->refuse_overflow;
        rule.allow_overlap &= stored->allow_overlap;
        rule.ledger |= stored->ledger;
    }
    return rule;
}

void sheet_answer_with_row(struct sheet *sheet, struct job *job)
{
    const struct line *line = job->ask.id == ABSENT ? sheet_line(sheet, job->ask.prefix)
                                                    : sheet_line_by_id(sheet, job->ask.id);
    job->answer.rows = arena_new(&job->arena, struct seq_row, 1);
    *job->answer.rows = copy_row(&job->arena, &line->row);
}
