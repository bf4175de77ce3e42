/* The small record in which a database describes itself. Every write transaction reads it. Pure. */
#ifndef SEQ_ENGINE_GUARDS_DATABASE_STATE_H
#define SEQ_ENGINE_GUARDS_DATABASE_STATE_H

#include "engine/sheet.h"

struct database_state {
    const char *identity; /* random; NULL until a program of release 1.1 has written here */
    const char *hold;     /* a random name of the hold that stops all draws, or NULL */
    int64_t recoveries;   /* how often `recover` has finished */
    int64_t cache_epoch;  /* rises whenever every server must drop its reserved blocks */
    bool excludes_1_0;
};

/* Asks for the record, which the others may use after the next search. */
struct meta_state *database_state_ask(struct sheet *sheet);
struct database_state *database_state(struct sheet *sheet);
bool database_is_held(struct sheet *sheet);

/* Call after changing it. Each server then looks at the database afresh. */
void database_state_save(struct sheet *sheet);

/* For the first use of something that release 1.0 would mishandle. */
void database_exclude_1_0(struct sheet *sheet);

void database_drop_caches(struct sheet *sheet);

/* Asks for a record that exists from an import's commit until its rows have their marks. */
struct meta_state *database_unmarked_import(struct sheet *sheet);

#endif
