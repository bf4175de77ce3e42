/*
 * The files of one connection: the database, SQLite's -wal and -shm beside it, and our -lock.
 *
 * SQLite ties a log to its database only by name, and never looks at the names again. So a
 * connection can go on writing to files that are gone, and a log can be applied to a database that
 * it does not belong to. The lock file records which files belong together. Writers and closing
 * connections also take turns at it, since SQLite up to 3.51.2 can lose a commit that is made
 * while another connection checkpoints.
 *
 * Nothing here opens the database for reading: closing such a descriptor would drop SQLite's locks.
 */
#ifndef SEQ_SQLITE_FILES_H
#define SEQ_SQLITE_FILES_H

#include <stdbool.h>
#include <stdint.h>

enum file_kind {
    FILE_DATABASE,
    FILE_WAL,
    FILE_SHM,
    FILE_LOCK,
    FILE_KINDS
};

/* Tells a file from a later one of the same name. All zero where there is none. */
struct file_id {
    uint64_t inode;
    uint64_t born;
};

/* What the lock file holds. */
struct file_record {
    struct file_id ids[FILE_LOCK]; /* all zero once the log has been emptied for good */
    uint64_t size;                 /* of the database; a move to another disk keeps these two */
    uint64_t modified;
};

/* A folder, and when an entry in it was last made, removed or renamed. */
struct folder_state {
    struct file_id id;
    uint64_t changed;
};

/* On its store's thread. */
struct files {
    char *paths[FILE_KINDS];
    struct file_id ids[FILE_KINDS]; /* of those that the connection has open */
    struct file_record written;     /* the record, as this connection last wrote or checked it */
    int database;                   /* an O_PATH descriptor */
    int lock;                       /* or -1 */
    bool locked;
    char *folder;                /* that has them all; NULL if the database's path has links */
    struct folder_state settled; /* see files_note_folder(); or all zero */
};

/*
 * Creates an empty database file, for its owner and group, unless there is one. SQLite gives its
 * own files the same mode. On failure errno says why.
 */
bool files_create(const char *path);

/* `path` is as configured, and `real_path` without links. Both are copied. */
void files_init(struct files *files, const char *path, const char *real_path);
void files_clear(struct files *files);

/*
 * Does not wait. On failure errno says why: EWOULDBLOCK if another connection has the lock. Else
 * `are_in_place` says whether the folder shows that files_changed() would find nothing.
 */
bool files_lock(struct files *files, bool *are_in_place);
void files_unlock(struct files *files);

enum log_state {
    LOG_RECORDED, /* the files on disk are those of the record */
    LOG_UNKNOWN,  /* nothing speaks against using whatever log there is */
    LOG_FOREIGN,  /* the database was replaced, and the log of the old one is still there */
    LOG_UNSAVED,  /* the log was removed, and another connection has yet to save its commits */
};

/*
 * Before SQLite opens the log. Only LOG_RECORDED may be trusted without the lock. With it, this
 * also removes the -shm file of a database that was replaced.
 */
enum log_state files_judge_log(struct files *files);

/* With the lock: renames a foreign log to NAME-wal.stale. On failure errno says why. */
bool files_set_log_aside(const struct files *files);

/* After SQLite has opened the log: notes the files. Returns false if they need files_record(). */
bool files_adopt(struct files *files);

/* With the lock: brings the record up to date. On failure errno says why. */
bool files_record(struct files *files);

/* The path of a file that has been removed or replaced since files_adopt(), or NULL. */
const char *files_changed(const struct files *files);

/*
 * Notes the state of a folder that has all the files and has been left alone for a while. As long
 * as that lasts, one look at the folder does for a look at each file.
 */
void files_note_folder(struct files *files);

/*
 * With the lock, once files have changed: whether to copy the log into the database, and that done.
 */
bool files_must_save_log(const struct files *files);
void files_log_saved(const struct files *files);

/* With the lock, after closing: removes the lock file if SQLite has removed its own. */
void files_tidy(const struct files *files);

#endif
