#include "witness/contents.h"

#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Then come the id, and the offsets at which the sorted marks start and end. */
#define HEADER "micro-seq witness 1 "

enum {
    TAIL_PREFIXES_MAX = 20000, /* about 3 MB of memory */
    TAIL_BYTES_MIN = 256 * 1024,
    TAIL_BYTES_MAX = 4 * 1024 * 1024, /* which every command reads as it starts */
    BLOCK = 256 * 1024,
    PROBES_KEPT = 8192, /* about 0.5 MB */
};

static int compare_lines(const void *one, const void *other, void *context G_GNUC_UNUSED)
{
    return line_compare(one, other);
}

void contents_init(struct contents *contents)
{
    *contents = (struct contents){.probes = g_new0(struct probe, PROBES_KEPT),
                                  .tail = g_tree_new_full(compare_lines, NULL, g_free, NULL),
                                  .intents = g_tree_new_full(compare_lines, NULL, g_free, NULL),
                                  .databases = g_ptr_array_new()};
}

void contents_clear(struct contents *contents)
{
    if (contents->stream)
        fclose(contents->stream);
    for (size_t i = 0; i < PROBES_KEPT; i++)
        g_free(contents->probes[i].line);
    g_free(contents->probes);
    g_tree_unref(contents->tail);
    g_tree_unref(contents->intents);
    g_ptr_array_unref(contents->databases);
    arena_clear(&contents->arena);
    g_free(contents->id);
    g_free(contents->line);
}

/* The next line of the sorted part, or NULL at its end. It lasts until the next is read. */
static char *next_sorted(struct contents *contents, off_t *offset)
{
    ssize_t length = *offset < contents->sorted_end
                         ? getline(&contents->line, &contents->room, contents->stream)
                         : -1;
    *offset += length;
    return length > 0 ? contents->line : NULL;
}

/* The first whole line after `offset`, for the search's step with this number. */
static struct probe probe(struct contents *contents, uint64_t step, off_t offset)
{
    if (step < PROBES_KEPT && contents->probes[step].line)
        return contents->probes[step];
    fseeko(contents->stream, offset, SEEK_SET);
    char *line = next_sorted(contents, &offset) ? next_sorted(contents, &offset) : NULL;
    if (step < PROBES_KEPT)
        contents->probes[step] = (struct probe){g_strdup(line), offset};
    return (struct probe){line, offset};
}

/* The first sorted line that is not below `key`, or NULL. The stream then stands behind it. */
static const char *seek_sorted(struct contents *contents, const char *key, off_t *offset)
{
    const off_t few_lines = 512;
    off_t low = contents->sorted_start;
    off_t high = contents->sorted_end;
    for (uint64_t step = 1; high - low > few_lines;) {
        off_t middle = low + (high - low) / 2;
        struct probe found = probe(contents, step, middle);
        bool is_below = found.line && line_compare(found.line, key) < 0;
        if (is_below)
            low = found.end;
        else
            high = middle;
        step = 2 * step + is_below;
    }
    *offset = low;
    if (low >= contents->sorted_end)
        return NULL;
    fseeko(contents->stream, low, SEEK_SET);
    const char *line = NULL;
    do
        line = next_sorted(contents, offset);
    while (line && line_compare(line, key) < 0);
    return line;
}

static bool find_by_key(struct contents *contents, const char *key, struct mark *mark)
{
    const char *line = g_tree_lookup(contents->tail, key);
    if (!line)
        line = seek_sorted(contents, key, &(off_t){0});
    return line && line_compare(line, key) == 0 && line_read_mark(line, mark);
}

bool contents_find(struct contents *contents, const char *prefix, struct mark *mark)
{
    g_autofree char *key = line_key(prefix);
    mark->prefix = prefix;
    return find_by_key(contents, key, mark);
}

void contents_each(struct contents *contents, const char *after,
                   bool (*each)(void *context, const char *line), void *context)
{
    g_autofree char *key = line_key(after);
    off_t offset = 0;
    const char *sorted = seek_sorted(contents, key, &offset);
    if (sorted && line_compare(sorted, key) == 0)
        sorted = next_sorted(contents, &offset);

    for (GTreeNode *node = g_tree_upper_bound(contents->tail, key); node || sorted;) {
        int order = !node ? -1 : !sorted ? 1 : line_compare(sorted, g_tree_node_key(node));
        if (!each(context, order < 0 ? sorted : g_tree_node_key(node)))
            return;
        if (order >= 0)
            node = g_tree_node_next(node);
        if (order <= 0)
            sorted = next_sorted(contents, &offset);
    }
}

void contents_each_intent(const struct contents *contents,
                          bool (*each)(void *context, const char *line), void *context)
{
    GTreeNode *node = g_tree_node_first(contents->intents);
    while (node && each(context, g_tree_node_key(node)))
        node = g_tree_node_next(node);
}

struct witnessed *contents_database(const struct contents *contents, int64_t number)
{
    for (guint i = contents->databases->len; i-- > 0;)
        if (((struct witnessed *)contents->databases->pdata[i])->number == number)
            return contents->databases->pdata[i];
    return NULL;
}

/* Two processes may append in another order than they committed. */
static bool is_superseded(struct contents *contents, const char *line, const struct mark *mark)
{
    const struct witnessed *database = contents_database(contents, mark->database);
    struct mark known;
    return database && mark->commits < database->commits && find_by_key(contents, line, &known) &&
           known.database == mark->database && known.commits > mark->commits;
}

static void settle_intent(struct contents *contents, const char *line, const struct mark *mark)
{
    const char *pending = g_tree_lookup(contents->intents, line);
    struct mark intent;
    if (pending && line_read_mark(pending, &intent) &&
        ((mark->sequence >= intent.sequence && mark->edits >= intent.edits) ||
         (mark->database == intent.database && mark->commits >= intent.commits)))
        g_tree_remove(contents->intents, line);
}

static void take_mark(struct contents *contents, const char *line, size_t length,
                      const struct mark *mark)
{
    if (mark->is_intent) {
        struct witnessed *database = contents_database(contents, mark->database);
        if (database)
            database->intended = MAX(database->intended, mark->commits);
    } else {
        settle_intent(contents, line, mark);
    }
    if (is_superseded(contents, line, mark))
        return;
    char *copy = g_strndup(line, length);
    g_tree_replace(mark->is_intent ? contents->intents : contents->tail, copy, copy);
}

static void take_line(struct contents *contents, const char *line, size_t length)
{
    struct mark mark;
    struct witnessed seen;
    if (line_read_mark(line, &mark)) {
        take_mark(contents, line, length, &mark);
    } else if (line_read_commits(line, &seen.number, &seen.commits)) {
        struct witnessed *database = contents_database(contents, seen.number);
        if (database)
            database->commits = MAX(database->commits, seen.commits);
    } else if (line_read_database(line, &contents->arena, &seen)) {
        struct witnessed *former = contents_database(contents, seen.number);
        if (g_ptr_array_remove(contents->databases, former)) {
            seen.commits = MAX(seen.commits, former->commits);
            seen.intended = former->intended;
        }
        g_ptr_array_add(
            contents->databases,
            memcpy(arena_new(&contents->arena, struct witnessed, 1), &seen, sizeof seen));
    }
}

/* A line without its end is still being written, or was torn by a crash; either way it is left. */
void contents_take(struct contents *contents, const char *text, size_t length)
{
    for (const char *end = text + length, *stop; (stop = memchr(text, '\n', (size_t)(end - text)));
         text = stop + 1) {
        contents->end += stop + 1 - text;
        while (!*text) /* a power cut can leave zeros where a line was to go */
            text++;
        take_line(contents, text, (size_t)(stop + 1 - text));
    }
}

void contents_read_to(struct contents *contents, off_t size)
{
    for (size_t block = BLOCK; contents->end < size;) {
        off_t start = contents->end;
        size_t wanted = MIN(block, (size_t)(size - start));
        g_autofree char *text = g_malloc(wanted + 1);
        ssize_t length = pread(fileno(contents->stream), text, wanted, start);
        if (length <= 0)
            return;
        text[length] = '\0';
        contents_take(contents, text, (size_t)length);
        if (contents->end == start && (size_t)length < block)
            return;
        block *= contents->end == start ? 2 : 1;
    }
}

static bool read_header(struct contents *contents)
{
    ssize_t length = getline(&contents->line, &contents->room, contents->stream);
    if (length <= 0 || !g_str_has_prefix(contents->line, HEADER))
        return false;
    g_auto(GStrv) fields = g_strsplit(contents->line + strlen(HEADER), " ", -1);
    if (g_strv_length(fields) != 3 || !g_uuid_string_is_valid(fields[0]))
        return false;
    contents->id = g_strdup(fields[0]);
    contents->sorted_start = g_ascii_strtoll(fields[1], NULL, 10);
    contents->sorted_end = g_ascii_strtoll(fields[2], NULL, 10);
    contents->end = length;
    return length <= contents->sorted_start && contents->sorted_start <= contents->sorted_end;
}

bool contents_load(struct contents *contents, const char *path, struct seq_error *error)
{
    struct contents fresh;
    struct stat status = {0};
    contents_init(&fresh);
    bool good = ((fresh.stream = fopen(path, "re")) && fstat(fileno(fresh.stream), &status) == 0) ||
                error_set(error, "%s", g_strerror(errno));
    good = good && (read_header(&fresh) || error_set(error, "the file holds something else"));
    if (good) {
        fresh.inode = status.st_ino;
        contents_read_to(&fresh, MIN(fresh.sorted_start, status.st_size));
        fresh.end = MIN(fresh.sorted_end, status.st_size);
        contents_read_to(&fresh, status.st_size);
    }
    contents_clear(good ? contents : &fresh);
    if (good)
        *contents = fresh;
    return good;
}

bool contents_needs_rewrite(const struct contents *contents)
{
    off_t tail = contents->end - contents->sorted_end; /* below 0 if the file was cut short */
    off_t sorted = contents->sorted_end - contents->sorted_start;
    return tail < 0 || tail > CLAMP(16 * sorted, TAIL_BYTES_MIN, TAIL_BYTES_MAX) ||
           g_tree_nnodes(contents->tail) > TAIL_PREFIXES_MAX;
}

struct copying {
    FILE *out;
    mark_test_fn *drops;
    void *context;
};

static bool copy_mark(void *context, const char *line)
{
    const struct copying *copying = context;
    struct arena arena = {0};
    struct mark mark = {.prefix = copying->drops ? line_prefix(&arena, line) : NULL};
    if (line_read_mark(line, &mark) && !(copying->drops && copying->drops(copying->context, &mark)))
        fputs(line, copying->out);
    arena_clear(&arena);
    return true;
}

static void write_header(FILE *out, const char *id, off_t start, off_t end)
{
    fprintf(out, HEADER "%s %015" PRId64 " %015" PRId64 "\n", id, (int64_t)start, (int64_t)end);
}

void contents_write(struct contents *contents, FILE *out, mark_test_fn *drops, void *context)
{
    g_autofree char *id = contents->id ? g_strdup(contents->id) : g_uuid_string_random();
    g_autoptr(GString) databases = g_string_new(NULL);
    for (guint i = 0; i < contents->databases->len; i++)
        line_append_database(databases, contents->databases->pdata[i]);

    struct copying copying = {out, drops, context};
    write_header(out, id, 0, 0);
    fputs(databases->str, out);
    contents_each_intent(contents, copy_mark, &copying);
    off_t start = ftello(out);
    contents_each(contents, "", copy_mark, &copying);
    off_t end = ftello(out);
    fseeko(out, 0, SEEK_SET);
    write_header(out, id, start, end);
}
