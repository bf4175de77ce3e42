/* What the tests of the witness share. */
#ifndef SEQ_RULES_RESTORES_H
#define SEQ_RULES_RESTORES_H

#include "rig.h"

#define LEDGER "rules: [{match: '*', ledger: true}]\n"
#define ELSEWHERE "backends: [{name: main, driver: memory, database: elsewhere}]\n"
#define SHARED "witness: {driver: memory, database: witness}\n"

/* Leaves SO at 250, and returns a backup that was made at 100. */
static inline struct fake_table *draw_past_a_backup(const char *yaml)
{
    start(yaml);
    DO("generate SO size=100");
    struct fake_table *old = backup();
    DO("generate SO size=150");
    return old;
}

static inline void restart_on(const struct fake_table *table, const char *yaml)
{
    stop();
    RESTORE(table);
    start(yaml);
}

/* Starts a server, which commands then go to. */
static inline void start_as(const char *server, const char *yaml)
{
    on(server);
    start(yaml);
}

/* Gives the database a second address, ELSEWHERE, without making it a copy. */
static inline void rename_database(void)
{
    fake_named("elsewhere")->fingerprint = fake_state(DB).fingerprint;
    fake_restore(fake_named("elsewhere"), backup());
}

#endif
