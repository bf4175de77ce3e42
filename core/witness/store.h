/*
 * The connection to a witness. A witness is a database of its own that holds only metas, so a local
 * SQLite file and a shared PostgreSQL database are the same code. One thread uses it for the
 * transactions of one backend. Any thread may flush it, or interrupt its connection.
 */
#ifndef SEQ_WITNESS_STORE_H
#define SEQ_WITNESS_STORE_H

#include "txn/load.h"

struct witness {
    struct database *database;    /* that it watches */
    struct backend_config config; /* with that backend's timeout */
    const char *path;             /* or NULL if it is shared */
    const char *name;             /* as a database lists it */
    struct arena arena;

    struct gate gate; /* its mutex also guards the rest */
    struct connection connection;
    bool is_unflushed;
    bool flush_has_failed; /* and then `connection.error` says why */
};

/* `path` is that of a file, or NULL. The witness starts closed. */
struct witness *witness_new(struct database *database, const struct backend_config *config,
                            const char *path);
void witness_free(struct witness *witness); /* flushes it; accepts NULL */

static inline bool witness_is_open(const struct witness *witness)
{
    return witness->connection.store != NULL;
}

/*
 * The functions below put their errors in `error`, naming the witness, and fail as a backend does:
 * SEQ_CONFLICT, SEQ_LOCKED, SEQ_LOST or SEQ_REFUSED. After the last two the witness must be opened
 * again.
 */

/*
 * Opens it unless it is open. A missing witness that `mode` may not create stays closed, with
 * SEQ_DONE.
 */
enum seq_outcome witness_open(struct witness *witness, enum open_mode mode,
                              struct seq_error *error);

/* Flushes it first. */
void witness_close(struct witness *witness);

/* Gets an empty working copy of the witness. */
typedef enum seq_outcome witness_work(struct txn *txn, void *context);

/* Outside any transaction. */
enum seq_outcome witness_read(struct witness *witness, witness_work *work, void *context,
                              struct seq_error *error);

/* In a transaction, which saves the working copy. It is tried again until `deadline`. */
enum seq_outcome witness_write(struct witness *witness, int64_t deadline, witness_work *work,
                               void *context, struct seq_error *error);

/*
 * The same with the caller's working copy, which is zeroed or else as the last call left it. Then
 * the first attempt reads nothing again, so `work` must write a meta whose version guard fails if
 * anything that it relies on has changed. The caller clears `kept`.
 */
enum seq_outcome witness_write_from(struct witness *witness, struct txn *kept, int64_t deadline,
                                    witness_work *work, void *context, struct seq_error *error);

/*
 * Puts a file's commits on the disk. If that fails, so does every use of the witness until it can
 * be flushed.
 */
void witness_flush(struct witness *witness);

#endif
