/* Time zones, by the names that a series may give. Any thread. */
#ifndef SEQ_CONFIG_ZONE_H
#define SEQ_CONFIG_ZONE_H

#include <glib.h>

/* An offset such as +08:00, or a zone of the system's data. Returns NULL for anything else. */
GTimeZone *zone_open(const char *name);

/* From now on zone_open() reads the zone data afresh, and zone_generation() is higher. */
void zone_reload(void);
unsigned zone_generation(void);

#endif
