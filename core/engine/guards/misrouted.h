/*
 * Misrouted rows: used rows that lie in one backend while the rules send their prefix to another.
 * They are found by scanning, so no witness need know them. All backends share one list. Any
 * thread.
 */
#ifndef SEQ_ENGINE_GUARDS_MISROUTED_H
#define SEQ_ENGINE_GUARDS_MISROUTED_H

#include "engine/connection.h"

struct misrouted;

struct misrouted *misrouted_new(const struct config *config);
void misrouted_free(struct misrouted *misrouted);

/* A backend has connected, so that its scan is worth waiting for. */
void misrouted_expect(struct misrouted *misrouted, size_t backend);

/* Scans a backend's whole table. Only a scan that gets to the end replaces what was known. */
enum seq_outcome misrouted_scan(struct misrouted *misrouted, size_t backend,
                                struct connection *connection);

/* The others no longer wait for this backend. Warns that it could not be scanned. */
void misrouted_give_up(struct misrouted *misrouted, size_t backend, const char *problem);

/*
 * Waits until every other backend has been scanned once, and is false if `deadline` comes first. It
 * gives up on those that have not connected within `patience` of the start.
 */
bool misrouted_await(struct misrouted *misrouted, size_t backend, int64_t patience,
                     int64_t deadline);

/* The name of the backend with the highest misrouted counter of a prefix, or NULL. Accepts NULL. */
const char *misrouted_find(struct misrouted *misrouted, const char *prefix, int64_t *sequence);

#endif
