/* SeqApi in few words: configurations in a temporary folder, and operations as one line of text. */
#ifndef SEQ_RULES_CALL_H
#define SEQ_RULES_CALL_H

#include <micro-seq/seqapi.h>

#include <glib.h>
#include <stdbool.h>

struct reply {
    enum seq_status status;
    struct seq_value *value; /* NULL after a refusal */
    struct seq_error error;
};

void reply_clear(struct reply *reply);
#define AUTO_REPLY __attribute__((cleanup(reply_clear))) struct reply

/* Formats a text that lasts for good. */
const char *text(const char *format, ...) G_GNUC_PRINTF(1, 2);

/*
 * Runs a command such as "advance ORD sequence=5 reason='paper forms'": the operation, then its
 * parameters, quoted as in a shell. A word without a name is the prefix.
 */
struct reply call(struct seq_api *api, const char *command);

/*
 * The part of a value that a path such as "records.0.kind" leads to, as text that lasts for good.
 * In a list, "#" is its length and "*" is every item. Items are joined by commas, a null reads
 * "null", and a part that does not exist reads "absent".
 */
const char *pick(const struct seq_value *value, const char *path);

/* A call on a thread of its own. */
struct pending;
struct pending *pending_start(struct seq_api *api, const char *command);
bool pending_is_answered(const struct pending *pending);
/* Waits for the reply, and frees `pending`. */
struct reply pending_finish(struct pending *pending);

/* The folder holds configurations and their witnesses. Removing it frees its name too. */
char *folder_new(void);
void folder_remove(char *folder);

/*
 * Writes FOLDER/NAME.yaml and opens it. Unless `yaml` has `backends`, it gets one named main, in
 * memory. Returns NULL if the configuration is refused.
 */
struct seq_api *open_config(const char *folder, const char *name, const char *yaml,
                            struct seq_error *error);

#endif
