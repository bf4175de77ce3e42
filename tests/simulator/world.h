/* Time, chance and the log, as the core meets them. In library.c they are the real ones. */
#ifndef SEQ_SIMULATOR_WORLD_H
#define SEQ_SIMULATOR_WORLD_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MILLISECONDS(count) (INT64_C(1000) * (count))
#define SECONDS(count) MILLISECONDS(INT64_C(1000) * (count))

extern const bool world_is_simulated;

/* Resets the clock and seeds GLib. Until world_end(), standard error is appended to `log`. */
void world_begin(guint32 seed, GString *log);
void world_end(void);

/* The clock moves only here, and where the core sleeps or waits. */
void world_wait(int64_t microseconds);

/* Has `work` run once a second while the core sleeps, but not within itself. NULL ends that. */
void world_while_asleep(void (*work)(void));

#endif
