/* `micro-seq recover`: its options, and what it tells the operator. */
#include "engine/guards/recover.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct recovery {
    struct recover_order order;
    struct witness *witness;
    bool went_on;
};

static void print_report(const char *name, const struct recover_order *order,
                         const struct recover_report *report)
{
    bool would = order->dry_run;
    if (report->created)
        printf("backend %s: %s the missing database\n", name, would ? "would create" : "created");
    if (order->forget) {
        printf("backend %s: %s %" PRId64 " marks, and %s the database a new identity\n", name,
               would ? "would forget" : "forgot", report->forgotten, would ? "give" : "gave");
        return;
    }
    printf("backend %s: %s %" PRId64 " counters to their marks\n", name,
           would ? "would raise" : "raised", report->raised);
    if (report->demands_margin)
        return;
    if (order->margin > 0 && would)
        printf("backend %s: would add %" PRId64 " to every counter\n", name, order->margin);
    else if (order->margin > 0)
        printf("backend %s: added %" PRId64 " to each of %" PRId64 " counters\n", name,
               order->margin, report->widened);
    if (report->missing_witnesses)
        printf("backend %s: %s off the witnesses %s\n", name, would ? "would strike" : "struck",
               report->missing_witnesses);
    if (report->was_held)
        printf("backend %s: %s the hold\n", name, would ? "would lift" : "lifted");
}

static void demand_margin(struct invocation *call, const char *name,
                          const struct recover_report *report)
{
    const char *advice = "give --margin N, with N above the most numbers that any one sequence can "
                         "have given out unseen (it may be 0)";
    if (report->missing_witnesses)
        error_set(&call->error,
                  "backend %s lacks the marks of the witnesses %s; start their servers and run "
                  "this again, or %s",
                  name, report->missing_witnesses, advice);
    else if (report->predates_witnesses && !report->lacks_marks)
        error_set(&call->error,
                  "backend %s is a copy from before any witness, so none knows what was given out "
                  "between that copy and the upgrade; %s",
                  name, advice);
    else
        error_set(&call->error, "the witness %s has no marks for backend %s; %s",
                  call->config->witness ? call->config->witness : "is off, and so", name, advice);
}

static int recover_one(struct invocation *call, size_t index, void *context)
{
    struct recovery *recovery = context;
    const char *name = call->config->backends[index].name;
    struct recover_report report = {0};
    struct engine engine;
    struct connection connection;
    engine_init(&engine, call->config, index, NULL, recovery->witness);
    connection_init(&connection, &call->config->backends[index]);
    progress_start("recovering");
    enum seq_outcome outcome = recover_backend(&engine, &connection, &recovery->order, &report);
    progress_stop();
    connection_close(&connection);
    engine_clear(&engine);

    if (outcome != SEQ_DONE)
        error_set(&call->error, "backend %s: %s; it is safe to run this again", name,
                  connection.error.message);
    else
        print_report(name, &recovery->order, &report);
    if (outcome == SEQ_DONE && report.demands_margin)
        demand_margin(call, name, &report);
    g_free(report.missing_witnesses);
    bool finished = outcome == SEQ_DONE && !report.demands_margin;
    recovery->went_on |= finished && !recovery->order.forget;
    return finished ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_recover(struct invocation *call)
{
    struct recovery recovery = {
        .order = {.margin = ABSENT, .dry_run = call->dry_run, .forget = call->forget}};
    if (call->margin && (call->forget || !text_to_integer(call->margin, &recovery.order.margin) ||
                         recovery.order.margin < 0)) {
        error_set(&call->error,
                  call->forget ? "--forget does not take --margin%.0s"
                               : "--margin must be a whole number from 0, not \"%s\"",
                  call->margin);
        return EXIT_USAGE;
    }
    recovery.witness = witness_open(call->config->witness);
    int status = for_chosen_backends(call, recover_one, &recovery);
    witness_close(recovery.witness);
    if (recovery.went_on)
        puts("A restore still loses later keys, ledger entries, limits and stored series.");
    return status;
}
