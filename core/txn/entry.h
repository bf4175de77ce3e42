/*
 * The ledger's entries: making them, chaining them by hash, and telling which a code belongs to.
 * Pure.
 */
#ifndef SEQ_TXN_ENTRY_H
#define SEQ_TXN_ENTRY_H

#include "txn/txn.h"

/* The reasons of the jumps that nobody asked for. Their numbers may be in use. */
#define JUMP_UNRECORDED "drawn without an entry"
#define JUMP_RECOVERED "recovered after a restore"
#define JUMP_MARGIN "margin after a restore"
#define JUMP_IMPORTED "imported"
#define JUMP_CARRIED "drawn from another sequence of the series"

/* The reason of a gapless draw is this and its ticket. */
#define TICKET_REASON "ticket "

/* The kinds, then NULL; and the same for a message. */
extern const char *const entry_kinds[];
#define ENTRY_KINDS "draw, jump, void, confirm, release, rewind, limit or seal"

static inline bool entry_is(const struct seq_entry *entry, const char *kind)
{
    return strcmp(entry->kind, kind) == 0;
}

static inline bool entry_has_ticket(const struct seq_entry *entry)
{
    return entry_is(entry, "draw") && entry->reason &&
           g_str_has_prefix(entry->reason, TICKET_REASON);
}

bool entry_is_automatic_jump(const struct seq_entry *entry);

/* Whether it is a jump over numbers whose own entries a restore has lost. */
bool entry_is_recovery_jump(const struct seq_entry *entry);

bool entry_hash_is_well_formed(const char *text);

/* The hash that an entry must have after this one, which is empty for a row's first. */
void entry_hash(const struct seq_entry *entry, const char *previous, char hash[65]);

/*
 * Appends an entry to the row's ledger, giving it prefix and hash, a time unless it has one, and
 * its codes unless the forms are NULL. It gets its id when it is saved.
 */
void entry_append(struct txn *txn, struct row_state *row, struct seq_entry entry,
                  const struct code_form *first_form, const struct code_form *last_form);

/* For the numbers in the job's answer. */
void entry_append_draw(struct txn *txn, struct row_state *row, const struct job *job);

/* For the numbers up to the row's counter that the ledger does not have yet, if there are any. */
void entry_append_jump(struct txn *txn, struct row_state *row, const char *by, const char *reason);

/* A code taken apart. */
struct parsed_code {
    struct code_form form;
    int64_t number;
};

/* False if `text` is no code that the row could print, in its own spelling or in the job's. */
bool entry_parse_code(struct arena *arena, const struct job *job, const struct row_state *row,
                      const char *text, struct parsed_code *code);

/* Whether the row gave out the number as this code, judging by the entries that hold it. */
bool entries_issued(struct txn *txn, const GPtrArray *covering, const struct row_state *row,
                    const struct parsed_code *code);

/* With its text in the job's arena. */
struct entry_view entry_view_of(struct job *job, const struct seq_entry *entry);

void entry_set_open(struct txn *txn, struct seq_entry *draw, int64_t open);

/*
 * Takes the numbers from `first` to `last` off the `open` of the draws in `covering`, but for those
 * that its confirms and voids hold already.
 */
void entries_settle(struct txn *txn, const GPtrArray *covering, int64_t first, int64_t last);

#endif
