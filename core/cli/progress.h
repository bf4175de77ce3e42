/*
 * A line on standard error that shows a long command at work, if that is a terminal. One at a time.
 */
#ifndef SEQ_CLI_PROGRESS_H
#define SEQ_CLI_PROGRESS_H

#include <stdint.h>

/* `doing` is static, such as "importing". Nothing shows for the first second. */
void progress_start(const char *doing);
void progress_count(int64_t records);
void progress_stop(void);

#endif
