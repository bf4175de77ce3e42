/*
 * Gathers the writes of a commit to the log. SQLite writes each page of it in two system calls, one
 * for the frame's header and one for the page, and a commit may have hundreds.
 *
 * All is written out with the frame that marks the commit, so SQLite learns of any failure before
 * it shows the commit to others. On its store's thread.
 */
#ifndef SEQ_DRIVERS_SQLITE_GATHER_H
#define SEQ_DRIVERS_SQLITE_GATHER_H

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>

struct gather {
    sqlite3_io_methods methods;      /* first, so that the log's file leads back here */
    const sqlite3_io_methods *plain; /* those that the file had */
    GByteArray *bytes;               /* yet to be written */
    sqlite3_int64 offset;            /* where they belong */
    bool is_on;
    bool has_last_header; /* so the next write ends the commit */
};

/* Takes over the methods of an open log. `gather` must not move, and must outlive the file. */
void gather_attach(struct gather *gather, sqlite3_file *log);
void gather_clear(struct gather *gather); /* accepts a zeroed one */

/* These go around COMMIT. What a failed one has not written is dropped. */
void gather_begin(struct gather *gather);
void gather_end(struct gather *gather);

#endif
