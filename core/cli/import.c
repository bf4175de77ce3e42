/*
 * The input is checked whole and sorted into a temporary file for each backend before any is
 * touched. So a bad line changes nothing, and a transaction can be retried.
 */
#include "transfer/import.h"
#include "base/error.h"
#include "base/scope.h"
#include "cli/commands.h"
#include "cli/csv.h"
#include "cli/jsonl.h"
#include "cli/last_code.h"
#include "cli/print.h"
#include "cli/progress.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LINE_BYTES_MAX = 1024 * 1024
};

/* Each line of it is an input line, after that line's number. */
struct spool {
    FILE *file;
    char *line;
    size_t room;
    int64_t lines_read;
};

/* A closed period must hold in whichever backend a later draw goes to. */
static bool belongs_in(const struct config *config, const struct record *record, size_t backend)
{
    if (record_is_of_series(record))
        return backend == 0 || record->type == RECORD_CLOSURES;
    return config_rule(config, record_prefix(record)).backend == backend;
}

static bool write_line(struct spool *spool, int64_t number, const char *line,
                       struct seq_error *error)
{
    if (!spool->file)
        spool->file = tmpfile();
    return (spool->file && fprintf(spool->file, "%" PRId64 " %.*s\n", number,
                                   (int)strcspn(line, "\n"), line) > 0) ||
           error_set(error, "cannot write a temporary file: %s", g_strerror(errno));
}

static bool spool_line(struct invocation *call, struct spool *spools, int64_t number,
                       const char *line, size_t length, struct seq_error *error)
{
    struct arena arena = {0};
    struct record record = {0};
    g_autofree char *resolved = NULL;
    bool good =
        (last_code_resolve(call, line, length, &resolved, error) &&
         jsonl_parse(resolved ? resolved : line, resolved ? strlen(resolved) : length, &arena,
                     &record, error)) ||
        error_set(error, "line %" PRId64 ": %s; nothing was imported", number, error->message);
    for (size_t i = 0; good && i < call->config->backend_count; i++)
        good = !belongs_in(call->config, &record, i) ||
               write_line(&spools[i], number, resolved ? resolved : line, error);
    arena_clear(&arena);
    return good;
}

/* Returns how many bytes it has read, which is over the limit for a line that is too long. */
static size_t read_line(FILE *input, char line[LINE_BYTES_MAX + 2])
{
    size_t length = 0;
    for (int c = 0; c != '\n' && length <= LINE_BYTES_MAX && (c = getc_unlocked(input)) != EOF;)
        line[length++] = (char)c;
    line[length] = '\0';
    return length;
}

static bool spool_all(struct invocation *call, FILE *input, struct spool *spools,
                      struct seq_error *error)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    static char line[LINE_BYTES_MAX + 2];
    size_t length = 0;
    for (int64_t number = 1; (length = read_line(input, line)) > 0; number++) {
        if (length - (line[length - 1] == '\n') > LINE_BYTES_MAX)
            return error_set(
                error, "line %" PRId64 ": a line may have at most 1 MiB; nothing was imported",
                number);
        progress_count(number);
        size_t start = g_str_has_prefix(line, byte_order_mark) ? strlen(byte_order_mark) : 0;
        start += strspn(line + start, " \t\r\n");
        if (start < length &&
            !spool_line(call, spools, number, line + start, length - start, error))
            return false;
    }
    if (ferror(input))
        return error_set(error, "%s", g_strerror(errno));
    for (size_t i = 0; i < call->config->backend_count; i++)
        if (spools[i].file && fflush(spools[i].file) != 0)
            return error_set(error, "cannot write a temporary file: %s", g_strerror(errno));
    return true;
}

static void rewind_spool(void *context)
{
    struct spool *spool = context;
    rewind(spool->file);
    spool->lines_read = 0;
}

static enum seq_outcome read_spool(void *context, struct arena *arena, struct record *record,
                                   bool *ended, struct seq_error *error)
{
    struct spool *spool = context;
    *ended = getline(&spool->line, &spool->room, spool->file) <= 0;
    if (*ended && !feof(spool->file)) {
        error_set(error, "cannot read a temporary file: %s", g_strerror(errno));
        return SEQ_FAILED;
    }
    if (*ended)
        return SEQ_DONE;
    progress_count(++spool->lines_read);
    char *json = NULL;
    record->line = g_ascii_strtoll(spool->line, &json, 10);
    return jsonl_parse(json, strlen(json), arena, record, error) ? SEQ_DONE : SEQ_FAILED;
}

static enum seq_outcome apply_spool(struct direct *backend, struct spool *spool,
                                    struct import_tally *tally)
{
    /* The witness may know another database by this name, which the import is to replace. */
    struct connection *connection = &backend->engine.connection;
    TRY(connection_open(connection, connection->config->create ? OPEN_CREATE : OPEN_MIGRATE));
    return import_records(&backend->engine,
                          &(struct record_source){rewind_spool, read_spool, spool}, tally);
}

static void print_forecast(void *context G_GNUC_UNUSED, const char *prefix,
                           const struct forecast *forecast)
{
    g_autofree char *line =
        forecast->next
            ? g_strdup_printf("%s: next is %s", prefix, forecast->next)
            : g_strdup_printf("%s: %s: %s", prefix, forecast->refusal, forecast->message);
    scope_reveal(line);
    g_autofree char *harmless = print_harmless(line);
    puts(harmless);
}

static enum seq_outcome try_spool(struct direct *backend, struct spool *spool,
                                  struct import_tally *tally)
{
    return import_dry_run(&backend->engine,
                          &(struct record_source){rewind_spool, read_spool, spool}, tally,
                          print_forecast, NULL);
}

/* An empty SQLite file stands in for a database that has no tables yet. */
static enum seq_outcome try_on_stand_in(const struct config *config, struct direct *backend,
                                        struct spool *spool, struct import_tally *tally)
{
    struct connection *connection = &backend->engine.connection;
    g_autofree char *folder = g_dir_make_tmp("micro-seq-XXXXXX", NULL);
    if (!folder)
        return SEQ_MISSING;
    struct arena arena = {0};
    const char *path = arena_concat(&arena, folder, "/stand-in.db", NULL);
    const struct backend_config *real = connection->config;
    struct backend_config stand_in = config_witness_file(config, path, &arena);
    connection_init(connection, &stand_in);
    enum seq_outcome outcome = connection_open(connection, OPEN_CREATE);
    outcome = outcome == SEQ_DONE ? try_spool(backend, spool, tally) : outcome;
    connection_close(connection);
    connection->config = real;
    connection->driver = real->driver;
    g_remove(path);
    g_remove(folder);
    arena_clear(&arena);
    return outcome;
}

static bool try_backend(struct invocation *call, struct direct *backend, struct spool *spool)
{
    struct connection *connection = &backend->engine.connection;
    struct import_tally tally = {0};
    enum seq_outcome outcome = connection_open(connection, OPEN_READ);
    if (outcome == SEQ_DONE)
        outcome = try_spool(backend, spool, &tally);
    else if (outcome == SEQ_MISSING && call->config->file_driver)
        outcome = try_on_stand_in(call->config, backend, spool, &tally);
    if (outcome != SEQ_DONE)
        return error_set(&call->error, "backend %s: %s", connection->config->name,
                         connection->error.message);
    printf("backend %s: would add %" PRId64 " sequences and raise %" PRId64
           " counters; nothing was stored\n",
           connection->config->name, tally.added[RECORD_SEQUENCE], tally.raised);
    return true;
}

static bool import_backend(struct invocation *call, struct direct *backend, struct spool *spool)
{
    const struct connection *connection = &backend->engine.connection;
    const char *name = connection->config->name;
    struct import_tally tally = {0};
    progress_start("importing");
    enum seq_outcome outcome = apply_spool(backend, spool, &tally);
    progress_stop();
    if (outcome != SEQ_DONE)
        return error_set(&call->error, "backend %s: %s; %s", name, connection->error.message,
                         tally.committed ? "the records are in, but the witness may not know them; "
                                           "it is safe to import again"
                         : outcome == SEQ_UNKNOWN
                             ? "the commit may have happened; it is safe to import again"
                             : "this backend is unchanged");

    log_write(LOG_INFO,
              "backend %s: added %" PRId64 " sequences, %" PRId64 " keys and %" PRId64
              " entries, and raised %" PRId64 " counters",
              name, tally.added[RECORD_SEQUENCE], tally.added[RECORD_KEY],
              tally.added[RECORD_ENTRY], tally.raised);
    if (tally.added[RECORD_DETAILS] + tally.added[RECORD_SERIES] > 0)
        log_write(LOG_INFO,
                  "backend %s: took over %" PRId64 " series and the details of %" PRId64
                  " prefixes",
                  name, tally.added[RECORD_SERIES], tally.added[RECORD_DETAILS]);
    return true;
}

/* Frees the imported prefixes in their new backends, and stops them in their old ones. */
static bool hand_over(struct invocation *call)
{
    struct direct *backends = invocation_backends(call);
    bool is_routed = false;
    for (size_t i = 0; i < call->config->backend_count; i++)
        is_routed |= backends[i].database.has_routing;
    if (!is_routed)
        return true;
    struct round round = {0};
    enum seq_outcome outcome = directs_route(backends, &round);
    if (outcome != SEQ_DONE)
        error_set(&call->error, "%s; the records are in, and micro-seq move does the rest",
                  round.error.message);
    else if (!round.is_complete)
        log_write(
            LOG_WARN,
            "sequences that the rules have moved stay refused until micro-seq move has run: %s",
            round.error.message);
    round_clear(&round);
    return outcome == SEQ_DONE;
}

bool import_stream(struct invocation *call, FILE *input, const char *name)
{
    struct spool *spools = g_new0(struct spool, call->config->backend_count);
    if (!isatty(fileno(input)))
        progress_start("checking");
    bool good = spool_all(call, input, spools, &call->error) ||
                error_set(&call->error, "%s: %s", name, call->error.message);
    progress_stop();

    bool empty = good;
    for (size_t i = 0; i < call->config->backend_count; i++) {
        if (!spools[i].file)
            continue;
        empty = false;
        good = good && (call->dry_run ? try_backend : import_backend)(
                           call, &invocation_backends(call)[i], &spools[i]);
        fclose(spools[i].file);
        g_free(spools[i].line);
    }
    g_free(spools);
    if (empty)
        log_write(LOG_WARN, "%s holds no records; nothing was imported", name);
    return empty || (good && (call->dry_run || hand_over(call)));
}

static bool import_csv(struct invocation *call, FILE *input, const char *name)
{
    FILE *lines = csv_to_jsonl(input, &call->error);
    if (!lines)
        return error_set(&call->error, "%s: %s; nothing was imported", name, call->error.message);
    bool good = import_stream(call, lines, name);
    fclose(lines);
    return good;
}

int run_import(struct invocation *call)
{
    const char *path = g_strcmp0(call->operands[0], "-") == 0 ? NULL : call->operands[0];
    FILE *input = path ? fopen(path, "re") : stdin;
    const char *extension = path ? strrchr(path, '.') : NULL;
    bool is_csv = call->csv || (extension && g_ascii_strcasecmp(extension, ".csv") == 0);
    bool good =
        input ? (is_csv ? import_csv : import_stream)(call, input, path ? path : "standard input")
              : error_set(&call->error, "%s: %s", path, g_strerror(errno));
    if (path && input)
        fclose(input);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
