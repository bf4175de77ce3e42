/*
 * A witness's file, as several processes share it. Anyone may read at any time; writers take turns
 * under a lock on the file, and only ever append to it or replace it whole. One thread at a time.
 */
#ifndef SEQ_WITNESS_FILE_H
#define SEQ_WITNESS_FILE_H

#include "witness/contents.h"

struct witness_file {
    char *path;
    int fd; /* for writing and locking; or -1 */
    struct contents contents;
    struct seq_error error; /* why the last call failed */
};

void file_init(struct witness_file *file, const char *path);
void file_clear(struct witness_file *file);

/* Brings the contents up to date. While the file is missing, they stay as they were. */
bool file_follow(struct witness_file *file);

/* Waits for the lock until `deadline`, and creates a missing file from the contents. */
SEQ_MUST_CHECK bool file_lock(struct witness_file *file, int64_t deadline);
void file_unlock(struct witness_file *file);

/* These need the lock. */
SEQ_MUST_CHECK bool file_append(struct witness_file *file, const GString *lines);
bool file_rewrite(struct witness_file *file, mark_test_fn *drops, void *context);

#endif
