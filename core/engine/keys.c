#include "engine/keys.h"

#include "base/clock.h"

#include <inttypes.h>

static struct receipt *find(const struct sheet *sheet, const char *scope, const char *key)
{
    struct receipt *receipt = scope ? sheet_receipt(sheet, scope, key) : NULL;
    return receipt && receipt->key.expires >= sheet->now ? receipt : NULL;
}

bool keys_replay(struct sheet *sheet, struct job *job, const struct line *line)
{
    struct receipt *receipt = find(sheet, job->series_scope, job->ask.key);
    if (!receipt)
        receipt = find(sheet, line->row.prefix, job->ask.key);
    if (!receipt)
        return false;

    struct seq_key *key = &receipt->key;
    if (g_strcmp0(key->by, job->by) != 0) {
        job_fail(job, SEQ_KEY_REUSED, "this key came before from another caller; use a new key");
    } else if (key->count != job->ask.size) {
        job_fail(job, SEQ_KEY_REUSED,
                 "this key came before with size %" PRId64 "; send that size, or use a new key",
                 key->count);
    } else if (job_may_use(job, key->prefix)) {
        job->answer.form = (struct code_form){arena_strdup(&job->arena, key->head),
                                              arena_strdup(&job->arena, key->tail), key->width};
        job->answer.first = key->first;
        job->answer.count = key->count;
        /* The first commit may be visible but not yet replicated. Ours will wait for it. */
        key->replays++;
        receipt->changed = true;
    }
    return true;
}

void keys_put(struct sheet *sheet, const struct seq_key *key)
{
    struct receipt *receipt = arena_new(&sheet->arena, struct receipt, 1);
    *receipt = (struct receipt){*key, true};
    g_hash_table_add(sheet->receipts, receipt);
}

void keys_record(struct sheet *sheet, const struct job *job, const struct line *line, bool forever)
{
    const struct answer *answer = &job->answer;
    int64_t seconds = (sheet->config->key_ttl + SECOND - 1) / SECOND;
    struct seq_key key = {
        .scope = line->row.prefix,
        .key = job->ask.key,
        .prefix = line->row.prefix,
        .head = answer->form.head,
        .tail = answer->form.tail,
        .first = answer->first,
        .count = answer->count,
        .width = answer->form.width,
        .by = job->by,
        .expires = forever ? KEY_NEVER_EXPIRES : sheet->now + seconds,
    };
    keys_put(sheet, &key);
    if (job->series_scope) {
        key.scope = job->series_scope;
        keys_put(sheet, &key);
    }
}
