/* The commands that line and RESP share: the table of operations, and AUTH. Loop thread. */
#ifndef SEQ_COMMON_COMMAND_H
#define SEQ_COMMON_COMMAND_H

#include "common/session.h"

/* Ignoring case. */
bool word_is(const struct word *word, const char *name);

/* Runs the operation that the words ask for, or refuses them. Returns as a protocol's `run`. */
bool command_run(struct session *session, struct words *words, int style);

/* Signs the session in; or refuses the command and returns false. */
bool command_sign_in(struct session *session, const char *secret, int style);

/* One line for each command of the table. Free with g_strfreev(). */
char **command_help(const struct seq_host *host);

#endif
