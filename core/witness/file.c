#include "witness/file.h"

#include "base/clock.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(struct witness_file *file)
{
    return error_set(&file->error, "%s", g_strerror(errno));
}

static void close_fd(struct witness_file *file)
{
    if (file->fd < 0)
        return;
    file_unlock(file); /* closing alone would not, while a forked child has the descriptor too */
    close(file->fd);
    file->fd = -1;
}

void file_init(struct witness_file *file, const char *path)
{
    *file = (struct witness_file){.path = g_strdup(path), .fd = -1};
    contents_init(&file->contents);
}

void file_clear(struct witness_file *file)
{
    close_fd(file);
    contents_clear(&file->contents);
    g_free(file->path);
}

/*
 * Of a path, or with "" of the descriptor. It asks for no time of change: Linux would then keep
 * finer ones for every file, and each commit would have to flush its database's too.
 */
static bool look_at(int fd, const char *path, struct statx *status)
{
    return statx(fd, path, AT_EMPTY_PATH, STATX_TYPE | STATX_INO | STATX_SIZE, status) == 0;
}

static bool follow_to(struct witness_file *file, const struct statx *status)
{
    struct contents *contents = &file->contents;
    off_t size = (off_t)status->stx_size;
    if (size == 0)
        return true;
    if (!contents->stream || status->stx_ino != contents->inode || size < contents->end)
        return contents_load(contents, file->path, &file->error);
    contents_read_to(contents, size);
    return true;
}

bool file_follow(struct witness_file *file)
{
    struct statx status;
    return look_at(AT_FDCWD, file->path, &status) ? follow_to(file, &status)
                                                  : errno == ENOENT || fail(file);
}

/* So that a command run as root does not lock the service out. Others may not give files away. */
static void hand_over(int fd, const struct stat *owner)
{
    if (fchown(fd, geteuid() == 0 ? owner->st_uid : (uid_t)-1, owner->st_gid) != 0)
        errno = 0;
}

static bool open_fd(struct witness_file *file)
{
    if ((file->fd = open(file->path, O_RDWR | O_CLOEXEC)) >= 0)
        return true;
    if (errno != ENOENT || (file->fd = open(file->path, O_RDWR | O_CREAT | O_CLOEXEC, 0660)) < 0)
        return fail(file);
    g_autofree char *folder = g_path_get_dirname(file->path);
    struct stat owner;
    if (geteuid() == 0 && stat(folder, &owner) == 0)
        hand_over(file->fd, &owner);
    return true;
}

/* A blocking wait could not end while the holder is frozen. */
static bool lock_fd(struct witness_file *file, int64_t deadline)
{
    while (flock(file->fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return fail(file);
        if (clock_now() >= deadline)
            return error_set(&file->error, "another process keeps it locked");
        g_usleep((gulong)g_random_int_range(50, 1000));
    }
    return true;
}

/* Whoever had the lock before may have put a new file in this one's place. */
static bool lock_current(struct witness_file *file, int64_t deadline, struct statx *status)
{
    for (struct statx named;; close_fd(file)) {
        if ((file->fd < 0 && !open_fd(file)) || !lock_fd(file, deadline))
            return false;
        if (!look_at(file->fd, "", status) || !S_ISREG(status->stx_mode)) {
            close_fd(file);
            return error_set(&file->error, "it is no regular file");
        }
        if (look_at(AT_FDCWD, file->path, &named) && named.stx_ino == status->stx_ino)
            return true;
    }
}

bool file_lock(struct witness_file *file, int64_t deadline)
{
    struct statx status;
    if (!lock_current(file, deadline, &status))
        return false;
    struct contents *contents = &file->contents;
    bool good = follow_to(file, &status);
    if (good && (status.stx_size == 0 || contents->end < contents->sorted_end))
        good = file_rewrite(file, NULL, NULL);
    else if (good && (off_t)status.stx_size > contents->end) /* a torn end */
        good = ftruncate(file->fd, contents->end) == 0 || fail(file);
    if (!good)
        file_unlock(file);
    return good;
}

void file_unlock(struct witness_file *file)
{
    flock(file->fd, LOCK_UN);
}

bool file_append(struct witness_file *file, const GString *lines)
{
    errno = ENOSPC; /* which is what a short write means */
    if (pwrite(file->fd, lines->str, lines->len, file->contents.end) != (ssize_t)lines->len)
        return fail(file);
    contents_take(&file->contents, lines->str, lines->len);
    return true;
}

static bool write_draft(struct witness_file *file, int fd, mark_test_fn *drops, void *context)
{
    struct stat former;
    if (fstat(file->fd, &former) != 0 || flock(fd, LOCK_EX | LOCK_NB) != 0)
        return false;
    hand_over(fd, &former);
    fchmod(fd, former.st_mode & ACCESSPERMS);
    FILE *out = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "w");
    if (!out)
        return false;
    contents_write(&file->contents, out, drops, context);
    bool written = !ferror(out) && !(file->contents.stream && ferror(file->contents.stream));
    return fclose(out) == 0 && written && fsync(fd) == 0;
}

static void sync_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

/* The new file is locked before it gets the name, so the lock passes to it without a gap. */
bool file_rewrite(struct witness_file *file, mark_test_fn *drops, void *context)
{
    g_autofree char *path = realpath(file->path, NULL);
    if (!path)
        return fail(file);
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    unlink(draft);
    int fd = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail(file);
    if (!write_draft(file, fd, drops, context) || rename(draft, path) != 0) {
        fail(file);
        unlink(draft);
        close(fd);
        return false;
    }
    sync_folder(path);
    close_fd(file);
    file->fd = fd;
    return contents_load(&file->contents, path, &file->error);
}
