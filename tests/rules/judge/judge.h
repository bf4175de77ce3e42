/* One round of the property test: two servers, one database, and all that they have printed. */
#ifndef SEQ_JUDGE_H
#define SEQ_JUDGE_H

#include "fake.h"
#include "model.h"

#include <inttypes.h>

enum {
    SERVERS = 2,
    LARGEST_GROUP = 6,
    TENANTS = 3, /* the first stands for none */
    SERIES = 3,  /* in the file, and at most as many stored for each tenant */
};

struct series {
    const char *pattern; /* NULL until it is defined */
    const char *restart; /* NULL for the default */
    int64_t width;
    int64_t start;
};

struct draw {
    int server;
    int tenant;
    const char *target; /* the words that name the row: tenant, and prefix or series */
    const char *form;
    int64_t width; /* and `start`: of a row that it creates */
    int64_t start;
    int64_t size;
    const char *extras;
    bool may_be_stale; /* its series is stored, and this server may not know the last change */
};

/* A row as it stands, or as it stood when its width was changed. */
struct row {
    int tenant;
    const char *prefix;
    int64_t width;
    int64_t reached;
};

struct tally {
    int codes, refusals, advices, groups, widths, edits, reopenings, restores;
};

struct round {
    GRand *random;
    bool as_1_0;         /* uses nothing that release 1.0 lacks */
    const char *backend; /* an entry of `backends`, or NULL for the one in memory */
    char *folder;
    struct seq_api *servers[SERVERS];
    bool one_witness;
    const char *rules;
    struct series in_file[SERIES];
    struct series stored[TENANTS][SERIES];
    struct fake_table *backup;

    GHashTable *seen;      /* of "TENANT CODE" */
    GPtrArray *codes;      /* the same codes, in order and without their tenants */
    GArray *former_widths; /* of struct row */
    GString *history;      /* printed if the round fails */
    struct tally *tally;
};

/* random.c */
int random_below(struct round *round, int end);
#define ONE_IN(round, n) (random_below((round), (n)) == 0)
const char *random_rules(struct round *round);
const char *random_prefix(struct round *round);
int64_t random_counter(struct round *round);
int random_tenant(struct round *round);
/* A new series, or one that differs a little from `like`. */
struct series random_series(struct round *round, const struct series *like);
struct draw random_draw(struct round *round);
struct draw plain_draw(struct round *round, int tenant, const char *prefix);
/* Such as "tenant=a", or nothing. */
const char *tenant_word(int tenant);

/* steps.c */
void round_open(struct round *round);
void round_step(struct round *round);
void round_close(struct round *round);

/* verdict.c */
G_NORETURN void verdict_guilty(const struct round *round, const char *charge);
/* Runs a command and writes it into the history. Only `excused` may refuse it. */
struct reply ask(struct round *round, int server, const char *command, enum seq_status excused);
#define TELL(round, server, command, excused) \
    seq_result_free(ask((round), (server), (command), (excused)).value)
int64_t number_in(const struct seq_value *record, const char *name);
/* Sends the draws, together if there are several, and judges what they get. */
void try_draws(struct round *round, const struct draw *draws, int count);

#endif
