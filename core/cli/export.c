#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/jsonl.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

static bool print_record(void *context, const struct record *stored)
{
    const struct backend_config *backend = context;
    struct record record = *stored;
    struct seq_row *row = &record.as.row;
    if (record.type == RECORD_SEQUENCE) {
        if (!row->prefix || !g_utf8_validate(row->prefix, -1, NULL) || text_is_blank(row->prefix) ||
            text_has_control(row->prefix)) {
            log_write(LOG_WARN, "backend %s: row %" PRId64 " has no usable prefix, and is left out",
                      backend->name, row->id);
            return true;
        }
        row->code_length = MAX(row->code_length, 1); /* which prints alike */
    }
    g_autofree char *line = jsonl_format(&record, backend->name);
    return puts(line) >= 0;
}

static enum seq_outcome print_all(struct link *link)
{
    TRY(link_open(link));
    TRY(link_inspect(link));
    if (!link->traits.exact)
        log_write(LOG_WARN,
                  "backend %s lets spellings such as ord and ORD share a row; elsewhere, all but "
                  "the stored spelling will start again",
                  link->config->name);
    return engine_export(link, print_record, (void *)link->config);
}

bool export_backend(const struct backend_config *backend, struct seq_error *error)
{
    struct link link;
    link_init(&link, backend);
    enum seq_outcome outcome = print_all(&link);
    link_close(&link);
    if (outcome != SEQ_DONE)
        return error_set(error, "backend %s: %s", backend->name, link.error.message);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set(error, "cannot write the export: %s", g_strerror(errno));
}
