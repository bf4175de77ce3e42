#include "ops/edit_log.h"

#include "base/scope.h"
#include "ledger/actions.h"
#include "ops/records.h"

#include <inttypes.h>

static void append_row(GString *line, const struct job *job)
{
    const struct seq_row *row = &((const struct row_view *)job->answer.views)->row;
    const char *prefix = row->prefix ? row->prefix : "";
    if (strcmp(unscoped(job->answer.former_prefix), prefix) != 0)
        g_string_append_printf(line, "%s to ", unscoped(job->answer.former_prefix));
    g_string_append_printf(line, "%s id=%" PRId64 " sequence=%" PRId64 " codeLength=%" PRId64,
                           prefix, row->id, row->sequence, row->code_length);
}

static void append_entry(GString *line, const struct job *job)
{
    const struct seq_entry *entry = &((const struct entry_view *)job->answer.views)->entry;
    g_string_append(line, entry->first_code);
    if (entry->last > entry->first)
        g_string_append_printf(line, " to %s", entry->last_code);
}

static void append_option(GString *line, const char *name, const char *value)
{
    if (value)
        g_string_append_printf(line, " %s=%s", name, value);
}

void edit_log(const struct op *op, const struct job *job, const char *backend)
{
    const struct request *ask = &job->ask;
    /* A confirm follows every draw, and so is no more worth a line than that is. */
    if (ask->dry_run || op->action == &action_confirm)
        return;
    bool of_row = !op->action->on_series && op->descriptor.result != &entry_shape.shape;
    g_autoptr(GString) line = g_string_new(op->action->on_series ? ask->name : NULL);
    if (!op->action->on_series)
        (of_row ? append_row : append_entry)(line, job);

    append_option(line, "backend", backend);
    append_option(line, "force",
                  op->action->params == PARAMS_EDIT && ask->edit.force ? "true" : NULL);
    if (of_row &&
        ((const struct row_view *)job->answer.views)->row.sequence != job->answer.former_sequence)
        g_string_append_printf(line, " formerSequence=%" PRId64, job->answer.former_sequence);
    append_option(line, "gapless", op->action->params == PARAMS_EDIT ? ask->edit.gapless : NULL);
    if (op->action->params == PARAMS_LIMIT) {
        append_option(line, "series", ask->series);
        append_option(line, "max", ask->limit.max);
        append_option(line, "validUntil", ask->limit.valid_until);
        append_option(line, "closed", ask->limit.closed);
    }
    append_option(line, "tenant", ask->tenant);
    log_write(LOG_INFO, "edit by %s: %s %s", job->caller.name ? job->caller.name : "anonymous",
              op->descriptor.name, line->str);
}
