/* The commands that line and RESP share: the table of operations, AUTH and READY. Loop thread. */
#ifndef SEQ_COMMON_COMMAND_H
#define SEQ_COMMON_COMMAND_H

#include "common/call.h"

/* Ignoring case. Most commands that are tried differ in their first letter. */
static inline bool word_is(const struct word *word, const char *name)
{
    const char lower_case = 'a' - 'A';
    return (*word->text | lower_case) == (*name | lower_case) &&
           g_ascii_strcasecmp(word->text, name) == 0;
}

/* Runs the operation that the words ask for, or refuses them. Returns as a protocol's `run`. */
bool command_run(struct session *session, struct words *words, int style);

/* Signs the session in; or refuses the command and returns false. */
bool command_sign_in(struct session *session, const char *secret, int style);

/*
 * Whether the backend that READY names answers, or else any; if not, refuses the command. `held`
 * says whether a backend that answers is held.
 */
bool command_check_ready(struct session *session, const struct words *words, int style, bool *held);

/* One line for each of these commands. Free with g_strfreev(). */
char **command_help(const struct seq_host *host);

#endif
