/* Idempotency keys: a draw that comes again with its key gets its first answer. Pure. */
#ifndef SEQ_ENGINE_KEYS_H
#define SEQ_ENGINE_KEYS_H

#include "engine/sheet.h"

/* The `expires` of a key that is kept for good. */
#define KEY_NEVER_EXPIRES INT64_MAX

/* Returns true if the job's key was known, and then has answered the job. */
bool keys_replay(struct sheet *sheet, struct job *job, const struct line *line);

/* Files the job's answer under its key. */
void keys_record(struct sheet *sheet, const struct job *job, const struct line *line, bool forever);

/* Files a receipt, in place of any with the same scope and key. */
void keys_put(struct sheet *sheet, const struct seq_key *key);

#endif
