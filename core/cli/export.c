/* `micro-seq export`. */
#include "transfer/export.h"
#include "base/error.h"
#include "base/scope.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/jsonl.h"
#include "cli/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct printing {
    FILE *spool;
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
    return fprintf(printing->spool, "%s\n", line) > 0;
}

static enum seq_outcome print_all(struct engine *engine, FILE *spool)
{
    struct connection *connection = &engine->connection;
    const char *name = connection->config->name;
    struct seq_error objection;
    TRY(engine_connect(engine, OPEN_READ));
    /* An import would carry the old counters past every guard that stands in this database. */
    TRY(engine_inspect(engine, (struct depth){DEPTH_ALL, NULL}, true, &objection));
    if (*objection.message) {
        connection->error = objection;
        return SEQ_REFUSED;
    }
    if (!connection->traits.exact)
        log_write(LOG_WARN,
                  "backend %s lets spellings such as ord and ORD share a row; elsewhere, all but "
                  "the stored spelling will start again",
                  name);
    return export_records(connection, print_record, &(struct printing){spool, name, 0});
}

static bool copy_to_output(FILE *spool)
{
    char buffer[BUFSIZ];
    rewind(spool);
    for (size_t length; (length = fread(buffer, 1, sizeof buffer, spool)) > 0;)
        if (fwrite(buffer, 1, length, stdout) < length)
            return false;
    return !ferror(spool) && fflush(stdout) == 0;
}

/*
 * The lines go to a temporary file first. A slow reader of the output would otherwise keep the
 * snapshot open, and the database's log would grow for as long.
 */
static int export_one(struct invocation *call, struct direct *backend)
{
    FILE *spool = tmpfile();
    if (!spool) {
        error_set(&call->error, "cannot write a temporary file: %s", g_strerror(errno));
        return EXIT_FAILURE;
    }
    struct connection *connection = &backend->engine.connection;
    progress_start("exporting");
    enum seq_outcome outcome = print_all(&backend->engine, spool);
    progress_stop();
    if (outcome != SEQ_DONE)
        error_set(&call->error, "backend %s: %s", connection->config->name,
                  connection->error.message);
    else if (fflush(spool) != 0 || ferror(spool))
        error_set(&call->error, "cannot write a temporary file: %s", g_strerror(errno));
    connection_close(connection);
    if (!*call->error.message && !copy_to_output(spool))
        error_set(&call->error, "cannot write the export: %s", g_strerror(errno));
    fclose(spool);
    return *call->error.message ? EXIT_FAILURE : EXIT_SUCCESS;
}

int run_export(struct invocation *call)
{
    return for_chosen_backends(call, export_one);
}
