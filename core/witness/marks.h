/*
 * A *mark* is what a witness has of one sequence or meta of a database: its state when it was last
 * committed. It is a meta of the witness, whose kind starts with the number of the database's
 * watch, and whose version is the number of the commit that last changed it. A *batch* is the marks
 * of one commit, as one text. On the thread of the transaction.
 */
#ifndef SEQ_WITNESS_MARKS_H
#define SEQ_WITNESS_MARKS_H

#include "witness/store.h"

/* The kind of a sequence's mark. Any other kind is that of the meta that is marked. */
#define MARK_ROW "row"

struct mark {
    const char *kind;
    const char *name;
    const char *value;  /* a meta's, or a sequence's details; or NULL */
    int64_t version;    /* of a meta */
    struct seq_row row; /* `deleted` if the prefix has been given up */
    int64_t edits;      /* how many were known; see struct edit_counts */
    int64_t commit;     /* the number of the watch's that made it; 0 for a pending one */
    bool is_leftover;   /* the rules sent its prefix to another backend */
    bool is_missed;     /* the database does not descend from that commit */
    bool is_remembered; /* by this process, whose witness has it too */
};

/*
 * Whether the witness keeps metas of this kind. The others can be rebuilt, belong to a row's mark,
 * or must not outlast a loss.
 */
bool marks_keep_kind(const char *kind);

/* Appends a mark to a batch. */
void batch_add(GString *batch, const struct mark *mark);

/* Whether the transaction has changed or exposed a row that a request could name. */
bool row_gets_mark(const struct row_state *row);

/* Appends a mark for each row and meta that the transaction has changed or exposed. */
void batch_add_changes(GString *batch, struct txn *txn);

/* Stores a batch's marks in `kept`, the witness's working copy. */
enum seq_outcome batch_apply(struct txn *kept, int64_t watch, int64_t commit, const char *batch);

/* Appends a batch's marks to an array of them, with their texts in `arena`. */
void batch_read(const char *batch, struct arena *arena, GArray *marks);

/* Asks `kept` for a watch's mark of a prefix, and after the next search finds it, if it has one. */
void mark_ask(struct txn *kept, int64_t watch, const char *prefix);
bool mark_find(struct txn *kept, int64_t watch, const char *prefix, struct mark *mark);

/* Where a reading of all of a watch's marks has got to. */
struct mark_reader {
    int64_t watch;
    const char *only; /* the one prefix to read, or NULL */
    bool has_ended;
    struct arena arena; /* owns the texts of the last stretch; clear it at the end */
    GArray *marks;      /* the caller's */
    const char *kind;
    const char *after;
};

/* Replaces the reader's marks with the next stretch. */
enum seq_outcome marks_read(struct witness *witness, struct mark_reader *reader,
                            struct seq_error *error);

/*
 * Asks the witness for the marks of every prefix that `txn` has searched for, and then reads them
 * all.
 */
void marks_ask_searched(struct txn *kept, int64_t watch, const struct txn *txn);
enum seq_outcome marks_read_searched(struct txn *kept, int64_t watch, const struct txn *txn,
                                     GArray *marks);

/*
 * Removes the marks of sequences that another watch has taken over: it has a later mark that is as
 * high, or that an edit has lowered. Deleting a leftover is no such edit.
 */
enum seq_outcome marks_remove_superseded(struct witness *witness, int64_t other, GArray *marks,
                                         struct seq_error *error);

/* What this process last committed to a prefix, as a mark. False if it does not remember. */
bool mark_from_recent(struct database *database, const char *prefix, struct mark *mark);

/*
 * Whether an edit has taken the prefix back since the mark. An edit in a database that has missed
 * the mark was made without knowing of its numbers, and does not count. Its details must have been
 * read.
 */
bool mark_is_outdated(struct txn *txn, const struct mark *mark);

/* Whether the counter, as it was read, is below the mark without such an edit. */
bool mark_is_above(struct txn *txn, const struct mark *mark);

/* Reads what that needs, and counts the marks that are. */
enum seq_outcome marks_count_above(struct txn *txn, const GArray *marks, int64_t *count);

#endif
