/*
 * A server and the operator's commands, as a round sees them. server.c runs the core on the calling
 * thread, and is the only file here that includes its headers. library.c runs SeqApi's threads.
 */
#ifndef SEQ_SIMULATOR_SERVER_H
#define SEQ_SIMULATOR_SERVER_H

#include "call.h"

struct server;

/* `config` is a file's path. Returns NULL only if that is refused, not if a database is down. */
struct server *server_start(const char *config, struct seq_error *error);

/* Every command must have been served. A crash is a stop during which every driver call fails. */
void server_stop(struct server *server);

/* Queues a command such as "next prefix=A key=k". `reply` must last until it has been served. */
void server_send(struct server *server, const char *command, struct reply *reply);

/* Answers all queued commands, in as few transactions as the core would use. */
void server_serve(struct server *server);

/* Does what an idle server would have done by now: reconnects, looks at its database, sweeps. */
void server_heartbeat(struct server *server);

/*
 * `micro-seq export`, `import` and `recover`, each like a process of its own. They say on standard
 * error why they fail. Only server.c has them.
 */
char *server_export(const char *config); /* NULL if it fails; else free it with free() */
bool server_import(const char *config, const char *file);
bool server_recover(const char *config, const char *margin); /* which may be NULL */

#endif
