/*
 * The old file has a header and then lines whose fields are separated by tabs:
 *
 *     micro-seq witness 1 ID OFFSET OFFSET
 *     d JSON                                                            a database
 *     c DATABASE COMMITS                                                its count of commits
 *     m PREFIX DATABASE COMMITS COUNTER WIDTH EDITS [WIDTHS REACHED]    a mark
 *     i and the same fields                                             a mark before its commit
 *
 * WIDTHS has a bit for each former width, none of which printed a number above REACHED.
 */
#include "witness/convert.h"

#include "base/error.h"
#include "base/scope.h"
#include "base/text.h"
#include "txn/details.h"
#include "witness/marks.h"
#include "witness/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#define HEADER "micro-seq witness 1 "

struct old_mark {
    const char *prefix;
    int64_t database, commits, sequence, width, edits, widths, reached;
};

struct old_file {
    struct arena arena;
    const char *id;
    GPtrArray *watches; /* the least recently described first */
    GHashTable *marks;  /* by prefix */
    GHashTable *intents;
};

static struct watch *find_watch(const struct old_file *old, int64_t number)
{
    for (guint i = 0; i < old->watches->len; i++)
        if (((struct watch *)old->watches->pdata[i])->number == number)
            return old->watches->pdata[i];
    return NULL;
}

static void take_database(struct old_file *old, const char *text)
{
    struct arena *arena = &old->arena;
    json_auto_t *json = json_object_from(text);
    json_t *roster = json_object();
    const char *id = NULL;
    json_t *name = NULL;
    json_object_foreach (json_object_get(json, "others"), id, name)
        json_object_set_new(roster, id, json_pack("{sO}", "name", name));

    struct watch *watch = arena_new(arena, struct watch, 1);
    *watch = (struct watch){.number = json_number_at(json, "number"),
                            .identity = json_text_at(arena, json, "identity"),
                            .address = json_text_at(arena, json, "address"),
                            .backend = json_text_at(arena, json, "backend"),
                            .roster = json_take_text(arena, roster),
                            .progress.confirmed = json_number_at(json, "commits")};
    if (watch->number <= 0 || !watch->identity || !watch->address || !watch->backend)
        return;
    struct watch *earlier = find_watch(old, watch->number);
    if (g_ptr_array_remove(old->watches, earlier))
        watch->progress.confirmed = MAX(watch->progress.confirmed, earlier->progress.confirmed);
    g_ptr_array_add(old->watches, watch);
}

static bool read_numbers(char **fields, int64_t *const *numbers)
{
    for (; *fields; fields++, numbers++)
        if (!text_is_digits(*fields) || !text_to_integer(*fields, *numbers))
            return false;
    return true;
}

/* Two processes may have written their lines in another order than they committed. */
static void take_mark(struct old_file *old, GHashTable *marks, char **fields)
{
    struct old_mark mark = {0};
    if (!g_utf8_validate(fields[0], -1, NULL) ||
        !read_numbers(fields + 1,
                      (int64_t *const[]){&mark.database, &mark.commits, &mark.sequence, &mark.width,
                                         &mark.edits, &mark.widths, &mark.reached}))
        return;
    struct old_mark *known = g_hash_table_lookup(marks, fields[0]);
    if (known && known->database == mark.database && known->commits > mark.commits)
        return;
    mark.prefix = known ? known->prefix : arena_strdup(&old->arena, fields[0]);
    known = known ? known : arena_new(&old->arena, struct old_mark, 1);
    *known = mark;
    g_hash_table_insert(marks, (void *)mark.prefix, known);
}

static void take_line(struct old_file *old, const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, "\t", -1);
    guint count = g_strv_length(fields);
    int64_t number = 0, commits = 0;
    if (*line == 'd' && count == 2)
        take_database(old, fields[1]);
    else if ((*line == 'm' || *line == 'i') && (count == 7 || count == 9))
        take_mark(old, *line == 'm' ? old->marks : old->intents, fields + 1);
    else if (*line == 'c' && count == 3 &&
             read_numbers(fields + 1, (int64_t *const[]){&number, &commits}) &&
             find_watch(old, number))
        find_watch(old, number)->progress.confirmed =
            MAX(find_watch(old, number)->progress.confirmed, commits);
}

/* A crash can leave a last line without its end, and a power cut zeros in front of one. */
static void read_lines(struct old_file *old, FILE *file)
{
    g_autofree char *line = NULL;
    size_t room = 0;
    for (ssize_t length; (length = getline(&line, &room, file)) > 0 && line[length - 1] == '\n';) {
        const char *start = line;
        while (!*start)
            start++;
        line[length - 1] = '\0';
        if (!old->id)
            old->id = arena_strndup(&old->arena, line + strlen(HEADER),
                                    strcspn(line + strlen(HEADER), " "));
        else
            take_line(old, start);
    }
}

static void add_mark(GString *batch, const struct old_mark *old)
{
    struct arena arena = {0};
    struct details details = NO_DETAILS;
    for (int64_t width = 0; width < 63; width++)
        if (old->widths >> width & 1 && width != old->width)
            details_add_width(&arena, &details, (struct former_width){width, old->reached});
    batch_add(batch, &(struct mark){.kind = MARK_ROW,
                                    .name = old->prefix,
                                    .value = details.width_count > 0
                                                 ? json_take_text(&arena, details_to_json(&details))
                                                 : NULL,
                                    .row = {.seq_name = unscoped(old->prefix),
                                            .sequence = old->sequence,
                                            .code_length = old->width,
                                            .deleted = old->sequence == 0},
                                    .edits = old->edits});
    arena_clear(&arena);
}

/*
 * A mark that was written before a commit that the file does not confirm becomes the pending batch.
 */
static void add_intents(struct old_file *old, struct watch *watch)
{
    struct progress *progress = &watch->progress;
    g_autoptr(GString) batch = g_string_new(NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, old->intents);
    progress->prepared = progress->confirmed;
    for (struct old_mark *intent; g_hash_table_iter_next(&each, NULL, (void **)&intent);) {
        if (intent->database == watch->number && intent->commits > progress->confirmed) {
            progress->prepared = MAX(progress->prepared, intent->commits);
            add_mark(batch, intent);
        }
    }
    progress->batch = batch->len > 0 ? arena_strdup(&old->arena, batch->str) : NULL;
}

/* A database listed the old file once, whatever its address, so its latest watch keeps the id. */
static const char *id_for(struct txn *kept, const struct old_file *old, guint index)
{
    const struct watch *watch = old->watches->pdata[index];
    for (guint i = index + 1; i < old->watches->len; i++)
        if (strcmp(((const struct watch *)old->watches->pdata[i])->identity, watch->identity) == 0)
            return NULL;
    return arena_strdup(&kept->arena, old->id);
}

/* The old file compared only databases that had the same backend name. */
static int64_t line_for(const struct old_file *old, const struct watch *watch)
{
    int64_t line = watch->number;
    for (guint i = 0; i < old->watches->len; i++) {
        const struct watch *other = old->watches->pdata[i];
        if (strcmp(other->backend, watch->backend) == 0)
            line = MIN(line, other->number);
    }
    return line;
}

static enum seq_outcome store_all(struct txn *kept, void *context)
{
    struct old_file *old = context;
    GPtrArray *present = NULL;
    TRY(txn_list_metas(kept, &(struct seq_meta_filter){.kind = "", .later_kinds = true, .limit = 1},
                       &present));
    if (present->len > 0) /* an earlier conversion was stopped just before its end */
        return SEQ_DONE;

    for (guint i = 0; i < old->watches->len; i++) {
        struct watch *watch = old->watches->pdata[i];
        g_autoptr(GString) batch = g_string_new(NULL);
        GHashTableIter each;
        g_hash_table_iter_init(&each, old->marks);
        for (struct old_mark *mark; g_hash_table_iter_next(&each, NULL, (void **)&mark);) {
            const struct watch *of_mark = find_watch(old, mark->database);
            if (of_mark && strcmp(of_mark->identity, watch->identity) == 0)
                add_mark(batch, mark);
        }
        watch->fingerprint = kept->traits.fingerprint;
        watch->progress.id = id_for(kept, old, i);
        lines_add(&old->arena, &watch->lines, line_for(old, watch));
        watch->progress.usage = USED_BEFORE_CONVERSION;
        watch->progress.coverage = COVERS_ALL;
        watch->progress.cursor = watch->progress.next_cursor = CURSOR_START;
        add_intents(old, watch);
        if (watch->progress.id) {
            TRY(watch_save(kept, watch, true));
            TRY(batch_apply(kept, watch->number, 1, batch->str));
        }
    }
    return SEQ_DONE;
}

/* Returns the file, locked, if it has the old format and is still at that path; else NULL. */
static FILE *open_old(const char *path)
{
    char start[sizeof HEADER] = "";
    struct stat opened, named;
    FILE *file = fopen(path, "re");
    if (file && fgets(start, sizeof start, file) && strcmp(start, HEADER) == 0 &&
        flock(fileno(file), LOCK_EX) == 0 && fstat(fileno(file), &opened) == 0 &&
        stat(path, &named) == 0 && opened.st_ino == named.st_ino && fseek(file, 0, SEEK_SET) == 0)
        return file;
    if (file)
        fclose(file);
    return NULL;
}

static enum seq_outcome move_file(const char *from, const char *to, struct seq_error *error)
{
    if (rename(from, to) == 0)
        return SEQ_DONE;
    error_set(error, "the witness %s of release 1.1 cannot be converted: %s", from,
              g_strerror(errno));
    return SEQ_REFUSED;
}

static enum seq_outcome convert(struct witness *witness, FILE *file, struct seq_error *error)
{
    struct old_file old = {.watches = g_ptr_array_new(),
                           .marks = g_hash_table_new(g_str_hash, g_str_equal),
                           .intents = g_hash_table_new(g_str_hash, g_str_equal)};
    read_lines(&old, file);
    enum seq_outcome outcome = SEQ_REFUSED;
    if (ferror(file) || !old.id)
        error_set(error, "the witness %s of release 1.1 cannot be read", witness->path);
    else
        outcome = witness_open(witness, OPEN_CREATE, error);
    if (outcome == SEQ_DONE)
        outcome = witness_write(witness, 0, store_all, &old, error);
    witness_flush(witness);
    g_ptr_array_unref(old.watches);
    g_hash_table_unref(old.marks);
    g_hash_table_unref(old.intents);
    arena_clear(&old.arena);
    return outcome;
}

/*
 * The old file has a name of its own meanwhile, so that whoever finds that finishes the conversion.
 */
static enum seq_outcome open_or_convert(struct witness *witness, enum open_mode mode,
                                        struct seq_error *error)
{
    g_autofree char *log = g_strconcat(witness->path, "-wal", NULL);
    g_autofree char *converting = g_strconcat(witness->path, ".converting", NULL);
    g_autofree char *converted = g_strconcat(witness->path, ".1.1", NULL);
    FILE *file = g_file_test(log, G_FILE_TEST_EXISTS) ? NULL : open_old(witness->path);
    enum seq_outcome outcome = file ? move_file(witness->path, converting, error) : SEQ_DONE;
    if (!file && !(file = open_old(converting)))
        return witness_open(witness, mode, error);
    if (outcome == SEQ_DONE)
        outcome = convert(witness, file, error);
    if (outcome == SEQ_DONE)
        outcome = move_file(converting, converted, error);
    if (outcome != SEQ_DONE)
        witness_close(witness);
    fclose(file);
    return outcome;
}

/*
 * Closing any descriptor of a file drops all of the process's locks on it, and SQLite relies on
 * those. So the file is looked into only if it has no log, as it has while it is open, and while no
 * other thread is opening it.
 */
enum seq_outcome witness_open_converting(struct witness *witness, enum open_mode mode,
                                         struct seq_error *error)
{
    static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
    if (witness_is_open(witness) || !witness->path)
        return witness_open(witness, mode, error);
    pthread_mutex_lock(&opening);
    enum seq_outcome outcome = mode == OPEN_READ ? witness_open(witness, mode, error)
                                                 : open_or_convert(witness, mode, error);
    pthread_mutex_unlock(&opening);
    return outcome;
}
