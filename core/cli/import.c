/*
 * The input is checked whole and sorted into a temporary file for each backend before any is
 * touched. So a bad line changes nothing, and a transaction can be retried.
 */
#include "base/error.h"
#include "cli/commands.h"
#include "cli/jsonl.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

/* Each line of it is an input line, after that line's number. */
struct spool {
    FILE *file;
    char *line;
    size_t room;
};

static const char *prefix_of(const struct record *record)
{
    return record->type == RECORD_KEY     ? record->as.key.prefix
           : record->type == RECORD_ENTRY ? record->as.entry.prefix
                                          : record->as.row.prefix;
}

static bool spool_line(const struct config *config, struct spool *spools, int64_t number,
                       const char *line, size_t length, struct seq_error *error)
{
    struct arena arena = {0};
    struct record record;
    bool parsed = jsonl_parse(line, length, &arena, &record, error);
    size_t backend = parsed ? config_rule(config, prefix_of(&record))->backend : 0;
    arena_clear(&arena);
    if (!parsed)
        return error_set(error, "line %" PRId64 ": %s; nothing was imported", number,
                         error->message);

    FILE **file = &spools[backend].file;
    if (!*file)
        *file = tmpfile();
    return (*file &&
            fprintf(*file, "%" PRId64 " %.*s\n", number, (int)strcspn(line, "\n"), line) > 0) ||
           error_set(error, "cannot write a temporary file: %s", g_strerror(errno));
}

static bool spool_all(const struct config *config, FILE *input, struct spool *spools,
                      struct seq_error *error)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    g_autofree char *line = NULL;
    size_t room = 0;
    ssize_t length = 0;
    for (int64_t number = 1; (length = getline(&line, &room, input)) > 0; number++) {
        size_t start = g_str_has_prefix(line, byte_order_mark) ? strlen(byte_order_mark) : 0;
        start += strspn(line + start, " \t\r\n");
        if (start < (size_t)length &&
            !spool_line(config, spools, number, line + start, (size_t)length - start, error))
            return false;
    }
    if (ferror(input))
        return error_set(error, "%s", g_strerror(errno));
    for (size_t i = 0; i < config->backend_count; i++)
        if (spools[i].file && fflush(spools[i].file) != 0)
            return error_set(error, "cannot write a temporary file: %s", g_strerror(errno));
    return true;
}

static void rewind_spool(void *context)
{
    rewind(((struct spool *)context)->file);
}

static enum seq_outcome read_spool(void *context, struct arena *arena, struct record *record,
                                   bool *ended, struct seq_error *error)
{
    struct spool *spool = context;
    *ended = getline(&spool->line, &spool->room, spool->file) <= 0;
    if (*ended && ferror(spool->file)) {
        error_set(error, "cannot read a temporary file: %s", g_strerror(errno));
        return SEQ_FAILED;
    }
    if (*ended)
        return SEQ_DONE;
    char *json = NULL;
    record->line = g_ascii_strtoll(spool->line, &json, 10);
    return jsonl_parse(json, strlen(json), arena, record, error) ? SEQ_DONE : SEQ_FAILED;
}

static enum seq_outcome apply_spool(const struct config *config, size_t index, struct link *link,
                                    struct spool *spool, struct import_tally *tally)
{
    TRY(link_open(link));
    TRY(link_inspect(link));
    struct engine engine;
    engine_init(&engine, config, index, NULL);
    enum seq_outcome outcome = engine_import(
        &engine, link, &(struct record_source){rewind_spool, read_spool, spool}, tally);
    engine_clear(&engine);
    return outcome;
}

static bool import_backend(const struct config *config, size_t index, struct spool *spool,
                           struct seq_error *error)
{
    const char *name = config->backends[index].name;
    struct import_tally tally = {0};
    struct link link;
    link_init(&link, &config->backends[index]);
    enum seq_outcome outcome = apply_spool(config, index, &link, spool, &tally);
    link_close(&link);
    if (outcome != SEQ_DONE)
        return error_set(
            error, "backend %s: %s; %s, and it is safe to import again", name, link.error.message,
            outcome == SEQ_UNKNOWN ? "the commit may have happened" : "this backend is unchanged");
    log_write(LOG_INFO,
              "backend %s: added %" PRId64 " sequences, %" PRId64 " keys and %" PRId64
              " entries, and raised %" PRId64 " counters",
              name, tally.added[RECORD_SEQUENCE], tally.added[RECORD_KEY],
              tally.added[RECORD_ENTRY], tally.raised);
    return true;
}

bool import_file(const struct config *config, const char *path, struct seq_error *error)
{
    FILE *input = path ? fopen(path, "re") : stdin;
    if (!input)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    struct spool *spools = g_new0(struct spool, config->backend_count);
    const char *name = path ? path : "standard input";
    bool good =
        spool_all(config, input, spools, error) || error_set(error, "%s: %s", name, error->message);
    if (path)
        fclose(input);

    bool empty = good;
    for (size_t i = 0; i < config->backend_count; i++) {
        if (!spools[i].file)
            continue;
        empty = false;
        good = good && import_backend(config, i, &spools[i], error);
        fclose(spools[i].file);
        g_free(spools[i].line);
    }
    g_free(spools);
    if (empty)
        log_write(LOG_WARN, "%s holds no records; nothing was imported", name);
    return good;
}
