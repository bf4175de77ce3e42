/* The ledger: which entries a change makes, and which entries a code belongs to. Pure. */
#ifndef SEQ_ENGINE_LEDGER_H
#define SEQ_ENGINE_LEDGER_H

#include "engine/sheet.h"

/* For the numbers in the job's answer. */
void ledger_draw(struct sheet *sheet, struct line *line, const struct job *job);

/* For the numbers above `from`, up to the line's counter, if there are any. */
void ledger_jump(struct sheet *sheet, struct line *line, int64_t from, const char *by,
                 const char *reason);

/* Answers a JOB_VOID. A new entry gets its id when it is stored. */
void ledger_void(struct sheet *sheet, const struct line *line, struct job *job);

/* A code taken apart. */
struct parsed_code {
    struct code_form form;
    int64_t number;
};

/* False if the job's `code` is none that the row with this prefix could print. */
bool ledger_parse(struct arena *arena, const struct job *job, const char *prefix,
                  struct parsed_code *code);

/* Whether an entry that holds the code's number also printed it that way. */
bool ledger_covers(struct arena *arena, const struct seq_entry *entry,
                   const struct parsed_code *code);

static inline bool entry_is_void(const struct seq_entry *entry)
{
    return strcmp(entry->kind, "void") == 0;
}

#endif
