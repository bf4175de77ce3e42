/* One round: two or three servers on one database, and all that they have told their clients. */
#ifndef SEQ_SIMULATOR_ROUND_H
#define SEQ_SIMULATOR_ROUND_H

#include "fake.h"
#include "model.h"
#include "server.h"
#include "world.h"

#include <inttypes.h>

enum {
    MOST_SERVERS = 3,
    NO_SERVER = -1, /* a command of the operator's */
    NO_WITNESS = -1,
    LIMITED_ROWS = 2,
    LARGEST_GROUP = 6,
    TENANTS = 3, /* the first stands for none */
    SERIES = 3,  /* in the file, and at most as many stored for each tenant */
};

/* The rows that get limits start with this, and take no other part in a round. */
#define LIMITED_PREFIX "Z"

/* The tenants of bills.c and callers.c start with this, and take no other part either. */
#define OWN_TENANT "Z"

struct options {
    char *backend; /* an entry of `backends`, or NULL for the one in memory */
    gboolean without_witness;
    gboolean without_restores;
    gboolean without_overlap_guard;
    gboolean without_excuses; /* the limits in the manual excuse no repeat */
    gboolean only_races;      /* every step is a race of two servers for one row */
    gboolean only_repeats;    /* nothing else fails a round */
};

struct series {
    const char *pattern; /* NULL until it is defined */
    const char *restart; /* NULL for the default */
    int64_t width;
    int64_t start;
    bool ledger;
    bool was_edited;
};

struct draw {
    int server;
    int tenant;
    const char *target;          /* the words that name the row: tenant, and prefix or series */
    const struct series *series; /* NULL if it names a prefix */
    const char *form;
    int64_t width; /* and `start`: of a row that it creates */
    int64_t start;
    int64_t size;
    const char *extras;
    bool ledger;       /* its series asks for one */
    bool may_be_stale; /* its series is stored, and this server may not know the last change */
};

/* A draw that was answered with codes. */
struct receipt {
    struct draw draw;
    const char *command;
    const char *prefix; /* of its row */
    const char *codes;  /* joined by commas */
    const char *last_code;
    bool has_key;
    bool has_entry;
    bool may_be_lost; /* its key, by a restore or an edit */
};

/* A row as it stands, or as it stood when its width was changed. */
struct row {
    int tenant;
    const char *prefix;
    int64_t width;
    int64_t reached;
    int64_t id;
    int64_t version;
};

/* The limits that were last given to a row. */
struct limit {
    int64_t max; /* 0 if they are not known */
    bool closed;
    int witness; /* of the server that set them */
    int backups; /* how many had been made by then */
};

struct witness {
    struct fake_table *backup;   /* made with the database's; NULL if it has been replaced since */
    bool has_drawn_since_backup; /* for certain, so that it must notice a restore */
};

/* What is to go wrong for the server or the command that is at work. */
struct fault {
    enum fault_kind {
        FAULT_NONE,
        FAULT_ERROR,  /* one call fails */
        FAULT_OUTAGE, /* that call fails, and all that follow on its database */
        FAULT_CRASH,  /* all calls fail from then on, and the server is started again */
        FAULT_RIVAL,  /* the other servers work before the call */
    } kind;
    int server;
    unsigned calls; /* those that count */
    int countdown;
    const struct fake *struck; /* the database or the witness; NULL until then */
    bool is_rivals_turn;
    /* Rivals worked between its two halves, in the witness and the database. */
    bool has_split_a_commit;
};

/* How often each thing has happened, which shows that the rounds reach it. */
/* clang-format off */
#define EVENTS(X)                                                                                 \
    X(rounds) X(codes) X(refusals) X(advices) X(groups) X(replays) X(widths) X(forced) X(rewinds) \
    X(notes) X(audits) X(edits) X(reopenings) X(imports) X(errors) X(crashes) X(uncertain)        \
    X(rivals) X(restores) X(snapshots) X(holds) X(recoveries) X(margins) X(limits_kept)           \
    X(witness_faults) X(losses) X(copies) X(power_cuts) X(joins) X(blocks) X(near_misses)         \
    X(carries) X(closed_draws) X(wide_audits) X(commits) X(rollbacks) X(savepoints) X(refills)    \
    X(lost_replies) X(turns) X(timeouts) X(gapless_audits)
/* clang-format on */
#define COUNTER(name) int64_t name;
struct tally {
    EVENTS(COUNTER)
};

struct round {
    const struct options *options;
    struct tally *tally;
    GRand *random;
    GString *history; /* printed if the round fails */
    char *folder;

    int server_count;
    struct server *servers[MOST_SERVERS];
    int witness_of[MOST_SERVERS]; /* an index of `witnesses`, or NO_WITNESS */
    struct witness witnesses[MOST_SERVERS];
    bool has_shared_witness; /* else they are files */
    const char *rules;
    struct series in_file[SERIES];
    struct series stored[TENANTS][SERIES];
    struct bills *bills;
    struct callers *callers;
    bool has_faults;
    struct fault fault;

    struct fake_table *backup;
    const char *backup_fingerprint;
    int backups;              /* how many have been made */
    bool stored_since_backup; /* a series */
    bool lowered_since_backup;
    char *export;

    struct limit limits[LIMITED_ROWS];
    GHashTable *seen;      /* of struct sighting, by "TENANT CODE" */
    GPtrArray *codes;      /* some of those codes, in order and without their tenants */
    GArray *receipts;      /* of struct receipt */
    GHashTable *notes;     /* of struct note, by "TENANT CODE" */
    GArray *former_widths; /* of struct row */

    bool is_recovering; /* from a restore, so the rows say nothing yet */
    bool is_copy;       /* the latest restore has left the database with another fingerprint */
    bool was_noticed;   /* the latest restore, for certain */
    bool has_excused_repeats; /* so one code may belong to two draws */
    bool was_restored;        /* so ledger entries may be lost */
    bool has_lost_a_witness;  /* so `recover` may need a margin */
    bool has_copied_a_witness;
    bool was_lowered;      /* a counter, by force or by a rewind */
    bool had_cache;        /* which lowers counters as it gives numbers back */
    bool rules_changed;    /* so a ledger may have been off for a while */
    bool widths_are_vague; /* the core may know other former widths than `former_widths` */
};

/* history.c */
void tell(struct round *round, const char *format, ...) G_GNUC_PRINTF(2, 3);
void tell_reply(struct round *round, int server, const char *command, const struct reply *reply);
void print_history(const struct round *round);
G_NORETURN void fail(const struct round *round, const char *charge);
/* Fails the round unless `condition` holds, or only repeats count. */
#define DEMAND(round, condition, ...) \
    ((condition) || (round)->options->only_repeats ? (void)0 : fail((round), text(__VA_ARGS__)))

/* site.c: the servers, and asking them */
void round_open(struct round *round);
void round_close(struct round *round);
void write_file(const struct round *round, const char *path, const char *contents);
const char *config_of(const struct round *round, int server);
void start_server(struct round *round, int server);
void stop_server(struct round *round, int server);
void start_stopped_servers(struct round *round);
/* Lets that time pass, and gives each server that runs a heartbeat. */
void pass_time(struct round *round, int64_t microseconds);
/* Runs a command for a check, without recording it. It may be refused, but must meet no trouble. */
struct reply look(struct round *round, int server, const char *command);
/* Runs a command and records it. Only the statuses in `excused` may refuse it. */
#define OR(status) (1U << (status))
struct reply ask(struct round *round, int server, const char *command, unsigned excused);
#define ORDER(round, server, command, excused) \
    seq_result_free(ask((round), (server), (command), (excused)).value)
/* Returns 0 if `record` is NULL. */
int64_t number_in(const struct seq_value *record, const char *name);
bool has_cache(const struct round *round);

/* rows.c */
/* Every tenant's live rows as they stand. */
GArray *rows_read(struct round *round);
const struct row *rows_find(const GArray *rows, int tenant, const char *prefix);
/* Demands that every counter stands where it did. */
void rows_demand_unmoved(struct round *round, const GArray *before);
/* Such as "tenant=A prefix=A1", and "tenant=A id=7". */
const char *row_by_prefix(const struct row *row);
const char *row_by_id(const struct row *row);

/* faults.c */
#define TROUBLE (OR(SEQ_UNAVAILABLE) | OR(SEQ_UNCERTAIN) | OR(SEQ_INTERNAL) | OR(SEQ_CONTENTION))
void faults_attach(struct round *round);
/* Stops the server while every driver call fails. */
void crash_server(struct round *round, int server);
/* Gives each server that runs a heartbeat, which meets no fault. */
void give_heartbeats(void);
/* Bracket work that may go wrong. The second says whether it did, and restarts what has crashed. */
void fault_arm(struct round *round, int server, bool allows_rivals);
bool fault_disarm(struct round *round);
/* As ask(), but the first try may meet a fault. It is repeated then, so it must be idempotent. */
struct reply insist(struct round *round, int server, const char *command, unsigned excused,
                    bool allows_rivals);

/* random.c */
int random_below(struct round *round, int end);
#define ONE_IN(round, n) (random_below((round), (n)) == 0)
#define ANY_OF(round, items) ((items)[random_below((round), G_N_ELEMENTS(items))])
int random_server(struct round *round);
const char *random_rules(struct round *round);
const char *random_prefix(struct round *round);
int64_t random_counter(struct round *round);
int random_tenant(struct round *round);
/* A new series, or one that differs a little from `like`. */
struct series random_series(struct round *round, const struct series *like);
struct draw random_draw(struct round *round);
struct draw plain_draw(struct round *round, int tenant, const char *prefix);
/* These return false or NULL if there is none. The receipt lasts until the next draw. */
bool random_row(struct round *round, struct row *row);
struct receipt *random_receipt(struct round *round);
/* Such as "tenant=a", or nothing. */
const char *tenant_word(int tenant);

/* codes.c */
/* Fails the round if one of them was printed before, and nothing excuses that. */
void record_codes(struct round *round, const struct draw *draw, const struct seq_value *codes);
/* The row's codes above `sequence` may be printed again. */
void forgive_range(struct round *round, const struct row *row, int64_t sequence);
/* A restore has lost the codes since the backup. Those of the given witness now have none. */
void mark_lost_codes(struct round *round, int destroyed_witness);
/* This witness's lost codes may be printed again, but for those of the rows in `protected`. */
void forgive_lost_codes(struct round *round, int witness, const GArray *protected);

/* overlap.c: which row a code belongs to */
/* Whether the row prints the code with some number up to `reached`. */
bool row_covers(const struct row *row, int64_t reached, const char *code);
/* Returns another row that counts as having printed the code, and that `message` names if given. */
const char *find_rival(const struct round *round, const GArray *rows, const struct row *own,
                       const char *code, const char *message);
/* `before` and `after` are the rows round the draw's group. Returns the number that clashed. */
int64_t judge_overlap(struct round *round, const struct draw *draw, const char *prefix,
                      const char *message, const GArray *before, const GArray *after);
/* The row has been lowered to `sequence`. After force, its higher codes may be given out again. */
void forgive_above(struct round *round, const struct row *row, int64_t sequence);
void cut_former_widths(struct round *round, const struct row *row, int64_t sequence);

/* starts.c */
/* The counters (int64_t) that a series may give to the draw's row, which is `prefix` or NULL. */
GArray *counters_to_follow(const struct round *round, const struct draw *draw, const char *prefix,
                           const GArray *rows);
/* Whether these words name a new prefix that an advance would take for a slip of the hand. */
bool is_near_miss(struct round *round, const char *target);

/* draws.c */
/* Sends the draws, together if there are several, and judges what they get. */
void try_draws(struct round *round, const struct draw *draws, int count);
/* Draws one code without a fault. Only an overlap or a status in `excused` may refuse it. */
enum seq_status draw_once(struct round *round, int server, unsigned excused);
/* Runs `work`, which may arm a fault, while a draw on this row waits on another server. */
void with_a_rival(struct round *round, int server, const struct row *row,
                  void (*work)(struct round *round, int server, const void *context),
                  const void *context);
/* Keys from before now may have been forgotten. */
void doubt_receipts(struct round *round);
void step_replay(struct round *round);

/* ledger.c */
void demand_entry(struct round *round, const struct receipt *receipt);
bool is_voided(const struct round *round, int tenant, const char *code);
void audit_all(struct round *round);
void step_confirm_or_void(struct round *round);

/* edits.c */
void step_advance(struct round *round);
void step_change_a_width(struct round *round);
void step_force(struct round *round);
void step_rewind(struct round *round);
void step_define(struct round *round);

/* bills.c */
/* Makes `round->bills`, for g_free(). */
void bills_open(struct round *round);
/* An entry of `series` in the server's configuration. */
const char *bills_series(const struct round *round, int server);
/*
 * Unless the witnesses can put back every counter as it was, the series goes on for a new tenant.
 */
void bills_note_restore(struct round *round, bool is_repaired_exactly);
void step_bills(struct round *round);

/* callers.c and documents.c: gapless numbering */
void callers_open(struct round *round);
void callers_close(struct round *round);
/* Entries of `series` in a configuration. */
const char *gapless_series(void);
/* A caller may commit or roll back. It calls no server, and so may come inside a driver call. */
void callers_interfere(struct round *round);
/* The restore has ended every open transaction. */
void callers_note_restore(struct round *round, bool witnesses_know_all);
/* `recover` gives up the released numbers, but must still heed the open transactions. */
void callers_expect_recover(struct round *round);
/* The numbers that an export covers are not drawn again once it has been imported. */
void callers_expect_import(struct round *round);
void step_callers(struct round *round);
/* Ends every transaction, and demands that no number is missing and no ticket left. */
void callers_finish(struct round *round);

/* limits.c */
void step_limit(struct round *round);
/* A restore may have lost the limits that were set through this witness since the backup. */
void doubt_limits_of(struct round *round, int witness);
void demand_limits_and_series(struct round *round);

/* transfers.c */
void step_export_or_import(struct round *round);

/* restores.c */
/* Frees a table on the heap, if there is one, and clears the pointer. */
void drop_table(struct fake_table **table);
void drop_backup(struct round *round);
/* Whether a draw has a cause to be `would_repeat` now. */
bool may_be_held(const struct round *round);
void step_back_up_or_restore(struct round *round);

/* recover.c */
/* `restored` are the backup's rows, and `highest` is the highest counter before the restore. */
void recover_from_restore(struct round *round, const GArray *restored, int64_t highest);
void step_recover_needlessly(struct round *round);

/* witnesses.c */
struct fake *witness_database(int witness);
void choose_witnesses(struct round *round);
/* The value of `witness` in the server's configuration. */
const char *witness_setting(const struct round *round, int server);
int count_servers_of(const struct round *round, int witness);
bool has_a_witness(const struct round *round);
bool all_have_one_witness(const struct round *round);
void stop_servers_of(struct round *round, int witness);
/* The witness is gone for good. A copy of `contents` takes its place, or nothing for NULL. */
void replace_witness(struct round *round, int witness, const struct fake_table *contents);
void step_change_a_witness(struct round *round);
void step_block_a_witness(struct round *round);

/* steps.c */
void round_step(struct round *round);

#endif
