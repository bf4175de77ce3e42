/* `micro-seq export`. */
#include "base/error.h"
#include "base/scope.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/jsonl.h"
#include "cli/progress.h"
#include "engine/guards/recovery.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct printing {
    const char *backend;
    int64_t count;
};

static bool print_record(void *context, const struct record *stored)
{
    struct printing *printing = context;
    struct record record = *stored;
    struct seq_row *row = &record.as.row;
    if (record.type == RECORD_SEQUENCE) {
        if (!row->prefix || !text_is_name(unscoped(row->prefix), SIZE_MAX)) {
            log_write(LOG_WARN, "backend %s: row %" PRId64 " has no usable prefix, and is left out",
                      printing->backend, row->id);
            return true;
        }
        row->code_length = MAX(row->code_length, 1); /* which prints alike */
    }
    progress_count(++printing->count);
    g_autofree char *line = jsonl_format(&record, printing->backend);
    return puts(line) >= 0;
}

/* An import would carry the old counters past every guard that stands in this database. */
static enum seq_outcome check_standing(const struct config *config, size_t index,
                                       struct connection *connection)
{
    struct witness *witness = witness_open(config->witness);
    struct engine engine;
    engine_init(&engine, config, index, NULL, witness);
    bool lost = false;
    enum seq_outcome outcome = recovery_has_lost(&engine, connection, &lost);
    if (lost || engine.standing.held)
        log_write(LOG_WARN,
                  "backend %s has lost commits, or lacks one that was never confirmed; if it was "
                  "restored, this export may repeat codes, so run micro-seq recover and export "
                  "again",
                  connection->config->name);
    engine_clear(&engine);
    witness_close(witness);
    return outcome;
}

static enum seq_outcome print_all(const struct config *config, size_t index,
                                  struct connection *connection)
{
    const char *name = connection->config->name;
    TRY(connection_reopen(connection, MAY_ONLY_READ));
    TRY(check_standing(config, index, connection));
    if (!connection->traits.exact)
        log_write(LOG_WARN,
                  "backend %s lets spellings such as ord and ORD share a row; elsewhere, all but "
                  "the stored spelling will start again",
                  name);
    return engine_export(connection, print_record, &(struct printing){name, 0});
}

static int export_one(struct invocation *call, size_t index, void *context G_GNUC_UNUSED)
{
    struct connection connection;
    connection_init(&connection, &call->config->backends[index]);
    if (!isatty(STDOUT_FILENO))
        progress_start("exporting");
    enum seq_outcome outcome = print_all(call->config, index, &connection);
    progress_stop();
    connection_close(&connection);
    if (outcome != SEQ_DONE)
        error_set(&call->error, "backend %s: %s", connection.config->name,
                  connection.error.message);
    else if (fflush(stdout) != 0 || ferror(stdout))
        error_set(&call->error, "cannot write the export: %s", g_strerror(errno));
    return *call->error.message ? EXIT_FAILURE : EXIT_SUCCESS;
}

int run_export(struct invocation *call)
{
    return for_chosen_backends(call, export_one, NULL);
}
