#include "sqlite/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t nanoseconds(struct statx_timestamp time)
{
    return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Of a path, or with "" of the descriptor. All zero where there is no such file. */
static struct statx status_of(int descriptor, const char *path)
{
    struct statx status = {0};
    statx(descriptor, path, AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status);
    return status;
}

/* Asks for no time of change: a file system that was asked keeps finer ones, and flushes them. */
static struct file_id id_of(int descriptor, const char *path)
{
    struct statx status = {0};
    statx(descriptor, path, AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status);
    return (struct file_id){status.stx_ino, nanoseconds(status.stx_btime)};
}

static bool same(struct file_id a, struct file_id b)
{
    return a.inode == b.inode && a.born == b.born;
}

static bool is_at(const struct files *files, enum file_kind kind, struct file_id id)
{
    return same(id_of(AT_FDCWD, files->paths[kind]), id);
}

static bool is_absent(const struct files *files, enum file_kind kind)
{
    return is_at(files, kind, (struct file_id){0});
}

/*
 * A command that root runs in the service's folder must not leave a file that the service cannot
 * write.
 */
static void give_to_owner_of_folder(int file, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat status;
    if (geteuid() == 0 && stat(folder, &status) == 0 &&
        fchown(file, status.st_uid, status.st_gid) != 0)
        errno = 0; /* the file system has no owners */
}

/* The mutex keeps other threads from locking the new file before its descriptor is closed. */
bool files_create(const char *path)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    bool exists = access(path, F_OK) == 0;
    int created = exists ? -1 : open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0640);
    if (created >= 0) {
        give_to_owner_of_folder(created, path);
        close(created);
    }
    pthread_mutex_unlock(&mutex);
    return exists || created >= 0;
}

void files_init(struct files *files, const char *path, const char *real_path)
{
    *files = (struct files){.paths = {g_strdup(path), g_strconcat(real_path, "-wal", NULL),
                                      g_strconcat(real_path, "-shm", NULL),
                                      g_strconcat(real_path, "-lock", NULL)},
                            .database = open(path, O_PATH | O_CLOEXEC),
                            .lock = -1};
    files->folder = strcmp(path, real_path) == 0 ? g_path_get_dirname(path) : NULL;
    files->ids[FILE_DATABASE] = id_of(files->database, "");
}

static void close_lock(struct files *files)
{
    if (files->lock >= 0)
        close(files->lock);
    files->lock = -1;
    files->locked = false;
    files->settled = (struct folder_state){0};
}

void files_clear(struct files *files)
{
    close_lock(files);
    if (files->database >= 0)
        close(files->database);
    for (int kind = 0; kind < FILE_KINDS; kind++)
        g_free(files->paths[kind]);
    g_free(files->folder);
}

/* As SQLite does with its own files, so that a command run as root locks nobody out. */
static void share_like_database(const struct files *files)
{
    struct statx database = status_of(files->database, "");
    if (fchown(files->lock, geteuid() == 0 ? database.stx_uid : (uid_t)-1, database.stx_gid) != 0)
        errno = 0; /* not our group; the mode may still let the others in */
    fchmod(files->lock, database.stx_mode & 0666);
}

static bool open_lock(struct files *files)
{
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
    const char *path = files->paths[FILE_LOCK];
    if (files->lock >= 0)
        return true;
    if ((files->lock = open(path, flags | O_CREAT | O_EXCL, 0600)) >= 0)
        share_like_database(files);
    else if (errno == EEXIST && (files->lock = open(path, flags)) < 0 && errno == ENOENT)
        errno = EWOULDBLOCK; /* the last connection has just removed it */
    return files->lock >= 0;
}

static struct folder_state folder_state(const struct files *files)
{
    struct statx status = status_of(AT_FDCWD, files->folder);
    return (struct folder_state){{status.stx_ino, nanoseconds(status.stx_btime)},
                                 nanoseconds(status.stx_ctime)};
}

static bool folder_is_as_noted(const struct files *files)
{
    if (files->settled.changed == 0)
        return false;
    struct folder_state now = folder_state(files);
    return same(now.id, files->settled.id) && now.changed == files->settled.changed;
}

/* A lock on a file that has lost its name would keep nobody out, so that one is given up. */
bool files_lock(struct files *files, bool *are_in_place)
{
    *are_in_place = false;
    while (!files->locked) {
        bool reopened = files->lock < 0;
        if (!open_lock(files))
            return false;
        if (reopened)
            files->ids[FILE_LOCK] = id_of(files->lock, "");
        if (flock(files->lock, LOCK_EX | LOCK_NB) != 0)
            return false;
        *are_in_place = folder_is_as_noted(files);
        files->locked = *are_in_place || is_at(files, FILE_LOCK, files->ids[FILE_LOCK]);
        if (!files->locked) {
            close_lock(files);
            files->written = (struct file_record){0};
        }
    }
    return true;
}

void files_unlock(struct files *files)
{
    if (files->locked)
        flock(files->lock, LOCK_UN);
    files->locked = false;
}

static bool read_record(const struct files *files, struct file_record *record)
{
    return pread(files->lock, record, sizeof *record, 0) == sizeof *record;
}

static bool write_record(const struct files *files, const struct file_record *record)
{
    return pwrite(files->lock, record, sizeof *record, 0) == sizeof *record &&
           fdatasync(files->lock) == 0;
}

/*
 * Each connection holds a shared lock on the byte that stands for its log, to show that it lives.
 */
static struct flock byte_for(const struct file_id *ids, short type)
{
    uint64_t place = (ids[FILE_WAL].inode * 1000003 + ids[FILE_SHM].inode) % INT32_MAX;
    return (struct flock){.l_type = type, .l_start = (off_t)place, .l_len = 1};
}

static bool is_in_use(const struct files *files, const struct file_record *record)
{
    struct flock byte = byte_for(record->ids, F_WRLCK);
    return fcntl(files->lock, F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
}

static void show_use(const struct files *files)
{
    struct flock byte = byte_for(files->ids, F_RDLCK);
    fcntl(files->lock, F_OFD_SETLK, &byte);
}

static struct file_record present_record(const struct files *files)
{
    struct statx database = status_of(files->database, "");
    struct file_record record = {.size = database.stx_size,
                                 .modified = nanoseconds(database.stx_mtime)};
    memcpy(record.ids, files->ids, sizeof record.ids);
    return record;
}

enum log_state files_judge_log(struct files *files)
{
    struct file_record record;
    if (files->lock < 0 && open_lock(files))
        files->ids[FILE_LOCK] = id_of(files->lock, "");
    /* An empty database has no log yet, whatever the lock file says or fails to say. */
    if (files->locked && status_of(files->database, "").stx_size == 0) {
        unlink(files->paths[FILE_SHM]);
        return is_absent(files, FILE_WAL) ? LOG_UNKNOWN : LOG_FOREIGN;
    }
    if (!read_record(files, &record) || record.ids[FILE_WAL].inode == 0)
        return LOG_UNKNOWN;

    bool same_wal = is_at(files, FILE_WAL, record.ids[FILE_WAL]);
    bool same_shm = is_at(files, FILE_SHM, record.ids[FILE_SHM]);
    if (same(record.ids[FILE_DATABASE], files->ids[FILE_DATABASE])) {
        if (same_wal && same_shm)
            return LOG_RECORDED;
        return is_in_use(files, &record) ? LOG_UNSAVED : LOG_UNKNOWN;
    }

    /* A log that is new as well was copied along with the database, and so belongs to it. */
    struct file_record present = present_record(files);
    bool only_moved = present.size == record.size && present.modified == record.modified;
    if (same_shm && files->locked) /* connections to the old file may still have it mapped */
        unlink(files->paths[FILE_SHM]);
    return same_wal && !only_moved ? LOG_FOREIGN : LOG_UNKNOWN;
}

bool files_set_log_aside(const struct files *files)
{
    g_autofree char *aside = g_strconcat(files->paths[FILE_WAL], ".stale", NULL);
    return rename(files->paths[FILE_WAL], aside) == 0;
}

bool files_adopt(struct files *files)
{
    files->ids[FILE_WAL] = id_of(AT_FDCWD, files->paths[FILE_WAL]);
    files->ids[FILE_SHM] = id_of(AT_FDCWD, files->paths[FILE_SHM]);
    show_use(files);
    struct file_record record;
    if (!read_record(files, &record) || memcmp(record.ids, files->ids, sizeof record.ids) != 0)
        return false;
    files->written = record;
    return true;
}

bool files_record(struct files *files)
{
    struct file_record record = present_record(files);
    if (memcmp(&record, &files->written, sizeof record) == 0)
        return true;
    show_use(files); /* in case the lock file is a new one */
    if (!write_record(files, &record))
        return false;
    files->written = record;
    return true;
}

const char *files_changed(const struct files *files)
{
    for (enum file_kind kind = FILE_DATABASE; kind < FILE_LOCK; kind++)
        if (!is_at(files, kind, files->ids[kind]))
            return files->paths[kind];
    return NULL;
}

/* A change within the same tick of the file system's clock would leave the time as it is. */
void files_note_folder(struct files *files)
{
    const uint64_t longest_tick = 1000000000;
    uint64_t now = (uint64_t)g_get_real_time() * 1000;
    struct folder_state state = files->folder ? folder_state(files) : (struct folder_state){0};
    bool is_settled = state.changed + longest_tick + longest_tick / 10 < now && files->lock >= 0 &&
                      is_at(files, FILE_LOCK, files->ids[FILE_LOCK]) && !files_changed(files);
    files->settled = is_settled ? state : (struct folder_state){0};
}

/*
 * Once other connections have moved on to another log, this one's pages would overwrite newer ones.
 * A database that was deleted may come back from another disk, and then needs its log.
 */
bool files_must_save_log(const struct files *files)
{
    struct file_record record;
    if (read_record(files, &record) && memcmp(record.ids, files->ids, sizeof record.ids) != 0)
        return false;
    return status_of(files->database, "").stx_nlink > 0 &&
           (is_at(files, FILE_WAL, files->ids[FILE_WAL]) || is_absent(files, FILE_WAL));
}

/* Connections that have yet to notice keep the old index, and must not share it with a new log. */
void files_log_saved(const struct files *files)
{
    for (enum file_kind kind = FILE_WAL; kind < FILE_LOCK; kind++)
        if (is_at(files, kind, files->ids[kind]))
            unlink(files->paths[kind]);
    write_record(files, &(struct file_record){0});
}

void files_tidy(const struct files *files)
{
    if (is_absent(files, FILE_WAL))
        unlink(files->paths[FILE_LOCK]);
}
