/* Keeping the core told of the bytes that wait in a stream. Loop thread. */
#ifndef SEQ_COMMON_UNSENT_H
#define SEQ_COMMON_UNSENT_H

#include <micro-seq/plugin.h>

/* For a new stream. */
void unsent_watch(const struct seq_host *host, struct bufferevent *stream);

/* Before the stream is freed. */
void unsent_forget(const struct seq_host *host, struct bufferevent *stream);

#endif
