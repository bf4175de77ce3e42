/* `micro-seq move`: carrying sequences to the backends that the rules now send them to. */
#include "base/error.h"
#include "base/scope.h"
#include "cli/commands.h"
#include "cli/jsonl.h"
#include "cli/print.h"
#include "series/stored.h"
#include "transfer/export.h"

#include <errno.h>
#include <stdlib.h>

struct cargo {
    FILE *lines;
    size_t backend;       /* that is being read */
    const char *name;     /* of it */
    GHashTable *prefixes; /* that leave it */
    int64_t count;
    int64_t series; /* among them */
};

/* Stored series belong in the first backend, and closed periods in all. */
static bool load_record(void *context, const struct record *stored)
{
    struct cargo *cargo = context;
    struct record record = *stored;
    const char *prefix = record_prefix(&record);
    if (record_is_of_series(&record) ? record.type == RECORD_SERIES && cargo->backend == 0
                                     : !prefix || !g_hash_table_contains(cargo->prefixes, prefix))
        return true;
    if (record.type == RECORD_SEQUENCE)
        record.as.row.code_length = MAX(record.as.row.code_length, 1);
    cargo->count++;
    cargo->series += record.type == RECORD_SERIES;
    g_autofree char *line = jsonl_format(&record, cargo->name);
    return fprintf(cargo->lines, "%s\n", line) > 0;
}

static void print_leftover(const struct invocation *call, const struct leftover *leftover)
{
    struct seq_error line;
    error_set(&line, "%s %s from %s to %s", call->dry_run ? "would move" : "moving",
              leftover->prefix, call->config->backends[leftover->from].name,
              call->config->backends[leftover->to].name);
    scope_reveal(line.message);
    g_autofree char *harmless = print_harmless(line.message);
    puts(harmless);
}

static enum seq_outcome drop_series(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                    void *context G_GNUC_UNUSED)
{
    GPtrArray *records = NULL;
    TRY(txn_list_metas(txn, &(struct seq_meta_filter){.kind = META_SERIES, .limit = INT32_MAX},
                       &records));
    for (guint i = 0; i < records->len; i++)
        if (meta_value(records->pdata[i]))
            txn_put_meta(txn, records->pdata[i], "");
    return SEQ_DONE;
}

static bool fail_backend(struct invocation *call, const struct engine *engine)
{
    return error_set(&call->error, "backend %s: %s", engine->connection.config->name,
                     engine->connection.error.message);
}

static bool carry(struct invocation *call, struct engine *engine, struct cargo *cargo)
{
    if (export_records(&engine->connection, load_record, cargo) != SEQ_DONE)
        return fail_backend(call, engine);
    if (fflush(cargo->lines) != 0 || ferror(cargo->lines))
        return error_set(&call->error, "cannot write a temporary file: %s", g_strerror(errno));
    if (cargo->series > 0)
        printf("%s %" G_GINT64_FORMAT " stored series from %s to %s\n",
               call->dry_run ? "would move" : "moving", cargo->series, cargo->name,
               call->config->backends[0].name);
    if (cargo->count == 0 || call->dry_run)
        return true;
    rewind(cargo->lines);
    return import_stream(call, cargo->lines, cargo->name) &&
           (cargo->series == 0 ||
            engine_transact(engine, &(struct work){.decide = drop_series}) == SEQ_DONE ||
            fail_backend(call, engine));
}

static bool empty_backend(struct invocation *call, const struct round *round, size_t backend)
{
    g_autoptr(GHashTable) prefixes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < round->leftovers->len; i++) {
        const struct leftover *leftover = &g_array_index(round->leftovers, struct leftover, i);
        if (leftover->from == backend && !leftover->is_settled) {
            g_hash_table_add(prefixes, (void *)leftover->prefix);
            print_leftover(call, leftover);
        }
    }
    struct cargo cargo = {.lines = tmpfile(),
                          .backend = backend,
                          .name = call->config->backends[backend].name,
                          .prefixes = prefixes};
    if (!cargo.lines)
        return error_set(&call->error, "cannot write a temporary file: %s", g_strerror(errno));
    bool good = carry(call, round->engines[backend], &cargo);
    fclose(cargo.lines);
    return good;
}

static bool run_round(struct invocation *call, struct round *round)
{
    if (directs_route(invocation_backends(call), round) != SEQ_DONE || !round->is_complete)
        return error_set(&call->error, "%s", round->error.message);
    for (size_t i = 0; i < call->config->backend_count; i++)
        if (!round->engines[i])
            return error_set(&call->error, "backend %s is down or held",
                             call->config->backends[i].name);
    return true;
}

static bool finish(struct invocation *call)
{
    struct round round = {0};
    bool good = run_round(call, &round);
    for (guint i = 0; good && i < round.leftovers->len; i++) {
        const struct leftover *leftover = &g_array_index(round.leftovers, struct leftover, i);
        good = leftover->is_settled ||
               error_set(&call->error, "%s has changed in backend %s meanwhile", leftover->prefix,
                         call->config->backends[leftover->from].name);
    }
    round_clear(&round);
    if (good)
        puts("every sequence is in the backend that the rules send it to");
    return good;
}

int run_move(struct invocation *call)
{
    /* Nothing is shut unless it can then be carried over. */
    struct round trial = {.shuts = true, .dry_run = true};
    struct round round = {.shuts = true};
    bool good = run_round(call, &trial) && (call->dry_run || run_round(call, &round));
    for (size_t i = 0; good && i < call->config->backend_count; i++)
        good = empty_backend(call, call->dry_run ? &trial : &round, i);
    round_clear(&trial);
    round_clear(&round);
    if (good && (call->dry_run || finish(call)))
        return EXIT_SUCCESS;
    error_set(&call->error, "%s; it is safe to run this again", call->error.message);
    return EXIT_FAILURE;
}
