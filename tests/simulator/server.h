/*
 * A server and the operator's commands, as a round sees them. server.c runs the core on the calling
 * thread, and is the only file here that includes its headers. library.c runs SeqApi's threads.
 *
 * Each configuration has one backend, with the driver in memory, and one of these witnesses:
 * - `witness: off`;
 * - `witness: {driver: memory, database: NAME}`, which is shared and needs nothing special;
 * - `witness: NAME`, a file. server.c must have the core open this with the driver in memory in
 *   place of SQLite, and otherwise as it would: with the `path` option and with `defers_flush`.
 *
 * The core may get time, sleep and chance only from the functions that world.c replaces or seeds.
 * A function here may be called from inside a driver call or a sleep of another server or command,
 * but never from inside one of the same server.
 */
#ifndef SEQ_SIMULATOR_SERVER_H
#define SEQ_SIMULATOR_SERVER_H

#include "call.h"

struct server;

/*
 * Loads the file `config`, and makes the first try to connect, which may create tables. Returns
 * NULL only if the file is refused, not if a database or a witness is down.
 */
struct server *server_start(const char *config, struct seq_error *error);

/*
 * Stops as on SIGTERM, and closes every store. Every command must have been served. A crash is a
 * stop during which every driver call fails.
 */
void server_stop(struct server *server);

/* Queues a command such as "next prefix=A key=k". `reply` must last until it has been served. */
void server_send(struct server *server, const char *command, struct reply *reply);

/*
 * Returns once every queued command has its reply, in as few transactions as the core would use.
 * That includes any repair, or first copy into the witness, that a command waits for. Only a
 * gapless draw that waits for its turn stays without; a heartbeat queues it again once that has
 * come.
 */
void server_serve(struct server *server);

/*
 * Does all that an idle server does within a second, whether or not it is due: reconnects to its
 * database and its witness, joins the list of witnesses and learns of the others, finishes copying
 * into the witness, notices a restore or a hold, adds its marks, ends a hold that awaits no more,
 * settles gapless draws, and flushes the witness. It may serve queued commands too.
 */
void server_heartbeat(struct server *server);

/*
 * `micro-seq export`, `import` and `recover`, each like a process of its own that closes its stores
 * at the end. They say on standard error why they fail. Only server.c has them.
 */
char *server_export(const char *config); /* NULL if it fails; else free it with free() */
bool server_import(const char *config, const char *file);

/*
 * Returns whether it exits with 0. `margin` is NULL for none. It must wait for other witnesses by
 * sleeping outside any transaction, because the servers get their heartbeats while it sleeps.
 */
bool server_recover(const char *config, const char *margin);

#endif
