#include "witness/witness.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "witness/file.h"

#include <fcntl.h>
#include <unistd.h>

#define SYNC_INTERVAL (SECOND / 2)
#define LOCK_WAIT (2 * SECOND) /* longer than it takes another process to rewrite the file */

enum {
    UNWRITTEN_MAX =
        1024 * 1024 /* bytes of marks that are kept until the file can be written again */
};

struct witness {
    char *name;
    pthread_t syncer;
    _Atomic bool failing;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t closed;
    bool closing;
    struct witness_file file;
    GString *unwritten;
    bool unsynced;
    int64_t next_rewrite;
};

/* Holds the lock to the end of the block. */
#define LOCKED(witness) \
    __attribute__((cleanup(unlock))) struct witness *locked G_GNUC_UNUSED = lock(witness)

static struct witness *lock(struct witness *witness)
{
    pthread_mutex_lock(&witness->lock);
    return witness;
}

static void unlock(struct witness *const *witness)
{
    pthread_mutex_unlock(&(*witness)->lock);
}

static bool report(struct witness *witness, bool works)
{
    if (!works && !witness->failing)
        log_write(LOG_WARN,
                  "the witness %s cannot be written (%s), so a restored database may repeat codes; "
                  "set witness to a path that can, or to off",
                  witness->file.path, witness->file.error.message);
    else if (works && witness->failing)
        log_write(LOG_WARN, "the witness %s can be written again", witness->file.path);
    witness->failing = !works;
    return works;
}

static bool lock_file(struct witness *witness)
{
    return file_lock(&witness->file, witness->failing ? 0 : clock_now() + LOCK_WAIT) ||
           report(witness, false);
}

static bool write_and_unlock(struct witness *witness)
{
    struct witness_file *file = &witness->file;
    bool written = witness->unwritten->len == 0 || file_append(file, witness->unwritten);
    witness->unsynced |= witness->unwritten->len > 0;
    if (written)
        g_string_truncate(witness->unwritten, 0);
    if (written && contents_needs_rewrite(&file->contents) &&
        clock_now() >= witness->next_rewrite && !file_rewrite(file, NULL, NULL)) {
        log_write(LOG_WARN, "the witness %s grows, since it cannot be replaced: %s", file->path,
                  file->error.message);
        witness->next_rewrite = clock_now() + 60 * SECOND;
    }
    file_unlock(file);
    return report(witness, written);
}

/* Returns a descriptor to sync, so that the disk's delay holds up no draw; or -1. */
static int await_sync(struct witness *witness, bool *closing)
{
    LOCKED(witness);
    if (!witness->closing)
        clock_cond_wait(&witness->closed, &witness->lock, clock_now() + SYNC_INTERVAL);
    *closing = witness->closing;
    if (witness->failing &&
        witness->unwritten->len == 0) /* only a write shows that it works again */
        g_string_append_c(witness->unwritten, '\n');
    if (witness->failing && lock_file(witness))
        write_and_unlock(witness);
    int fd = witness->unsynced ? fcntl(witness->file.fd, F_DUPFD_CLOEXEC, 0) : -1;
    witness->unsynced = false;
    return fd;
}

static void *syncer_main(void *context)
{
    for (bool closing = false; !closing;) {
        int fd = await_sync(context, &closing);
        if (fd >= 0) {
            fdatasync(fd);
            close(fd);
        }
    }
    return NULL;
}

struct witness *witness_open(const char *path)
{
    if (!path)
        return NULL;
    g_autofree char *name = g_strdup_printf("%s:%s", g_get_host_name(), path);
    struct witness *witness = g_new(struct witness, 1);
    *witness = (struct witness){.name = g_utf8_make_valid(name, -1),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .unwritten = g_string_new(NULL)};
    clock_cond_init(&witness->closed);
    file_init(&witness->file, path);
    file_follow(&witness->file);
    thread_start(&witness->syncer, syncer_main, witness);
    return witness;
}

void witness_close(struct witness *witness)
{
    if (!witness)
        return;
    pthread_mutex_lock(&witness->lock);
    witness->closing = true;
    pthread_cond_signal(&witness->closed);
    pthread_mutex_unlock(&witness->lock);
    pthread_join(witness->syncer, NULL);

    file_clear(&witness->file);
    g_string_free(witness->unwritten, TRUE);
    g_free(witness->name);
    g_free(witness);
}

void witness_follow(struct witness *witness)
{
    if (!witness)
        return;
    LOCKED(witness);
    file_follow(&witness->file);
}

void witness_prepare(struct witness *witness)
{
    if (!witness)
        return;
    LOCKED(witness);
    if (lock_file(witness))
        write_and_unlock(witness);
}

bool witness_is_up(struct witness *witness)
{
    return witness && !witness->failing;
}

const char *witness_id(struct witness *witness, struct arena *arena)
{
    if (!witness)
        return NULL;
    LOCKED(witness);
    return arena_strdup(arena, witness->file.contents.id);
}

const char *witness_name(const struct witness *witness)
{
    return witness ? witness->name : "off";
}

static bool fits(const char *wanted, const char *text)
{
    return !wanted || strcmp(wanted, text) == 0;
}

static const struct witnessed *find_database(const struct witness *witness,
                                             const struct witnessed *wanted)
{
    const GPtrArray *databases = witness->file.contents.databases;
    for (guint i = databases->len; i-- > 0;) {
        const struct witnessed *each = databases->pdata[i];
        if ((!wanted->number || wanted->number == each->number) &&
            fits(wanted->address, each->address) && fits(wanted->backend, each->backend) &&
            fits(wanted->identity, each->identity))
            return each;
    }
    return NULL;
}

bool witness_find_database(struct witness *witness, const struct witnessed *wanted,
                           struct arena *arena, struct witnessed *found)
{
    if (!witness)
        return false;
    LOCKED(witness);
    const struct witnessed *database = find_database(witness, wanted);
    if (!database)
        return false;
    *found = *database;
    found->identity = arena_strdup(arena, found->identity);
    found->address = arena_strdup(arena, found->address);
    found->backend = arena_strdup(arena, found->backend);
    found->others = arena_strdup(arena, found->others);
    return true;
}

int64_t witness_note_database(struct witness *witness, const struct witnessed *database)
{
    if (!witness)
        return 0;
    LOCKED(witness);
    bool writable = lock_file(witness);
    const struct witnessed *known = find_database(
        witness, &(struct witnessed){.identity = database->identity, .address = database->address});
    struct witnessed numbered = *database;
    numbered.number = known ? known->number : witness->file.contents.databases->len + 1;
    int64_t fallback = known ? numbered.number : 0;
    if (!writable)
        return fallback;

    /* Unlike a mark, this line cannot wait: by then another process may have taken its number. */
    g_autoptr(GString) line = g_string_new(NULL);
    line_append_database(line, &numbered);
    bool written = file_append(&witness->file, line);
    witness->unsynced = true;
    file_unlock(&witness->file);
    return written || report(witness, false) ? numbered.number : fallback;
}

struct commit_counts witness_commits(struct witness *witness, int64_t database)
{
    const struct commit_counts none = {0};
    if (!witness)
        return none;
    LOCKED(witness);
    const struct witnessed *known = contents_database(&witness->file.contents, database);
    return known ? (struct commit_counts){known->commits, known->intended} : none;
}

bool witness_find_mark(struct witness *witness, const char *prefix, struct mark *mark)
{
    if (!witness)
        return false;
    LOCKED(witness);
    return contents_find(&witness->file.contents, prefix, mark);
}

struct listing {
    struct arena *arena;
    struct mark *marks;
    size_t count;
    size_t limit;
};

static bool list_mark(void *context, const char *line)
{
    struct listing *listing = context;
    if (line_read_mark(line, &listing->marks[listing->count]))
        listing->marks[listing->count++].prefix = line_prefix(listing->arena, line);
    return listing->count < listing->limit;
}

size_t witness_list_marks(struct witness *witness, const char *after, struct arena *arena,
                          struct mark *marks, size_t limit)
{
    if (!witness)
        return 0;
    LOCKED(witness);
    struct listing listing = {arena, marks, 0, limit};
    contents_each(&witness->file.contents, after, list_mark, &listing);
    return listing.count;
}

struct mark *witness_list_intents(struct witness *witness, struct arena *arena, size_t *count)
{
    *count = 0;
    if (!witness)
        return NULL;
    LOCKED(witness);
    size_t limit = (size_t)g_tree_nnodes(witness->file.contents.intents);
    struct listing listing = {arena, arena_new(arena, struct mark, limit), 0, limit};
    contents_each_intent(&witness->file.contents, list_mark, &listing);
    *count = listing.count;
    return listing.marks;
}

void witness_record(struct witness *witness, const struct mark *marks, size_t count,
                    int64_t database, int64_t commits)
{
    if (!witness || database == 0 || (count == 0 && commits == 0))
        return;
    LOCKED(witness);
    if (witness->unwritten->len < UNWRITTEN_MAX) {
        for (size_t i = 0; i < count; i++)
            line_append_mark(witness->unwritten, &marks[i]);
        if (commits > 0)
            line_append_commits(witness->unwritten, database, commits);
    }
    if (lock_file(witness))
        write_and_unlock(witness);
}

struct forgetting {
    mark_test_fn *drops;
    void *context;
    int64_t count;
};

static bool count_dropped(void *context, const struct mark *mark)
{
    struct forgetting *forgetting = context;
    bool drops = forgetting->drops(forgetting->context, mark);
    forgetting->count += drops && !mark->is_intent;
    return drops;
}

int64_t witness_forget(struct witness *witness, mark_test_fn *drops, void *context)
{
    if (!witness)
        return 0;
    LOCKED(witness);
    if (!lock_file(witness))
        return -1;
    struct forgetting forgetting = {drops, context, 0};
    bool rewritten = file_rewrite(&witness->file, count_dropped, &forgetting);
    file_unlock(&witness->file);
    return report(witness, rewritten) ? forgetting.count : -1;
}
