/*
 * Lets a test call a driver's slots: `slots DRIVER.so` reads one JSON object a line, which names a
 * `slot` and holds its arguments, and answers with the outcome and with what the slot found.
 * SIGUSR1 calls `interrupt`. Only `schema` may come before `open`.
 */
#include <micro-seq/driver.h>

#include <dlfcn.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST = 4096 /* items in one call */
};

static const struct seq_driver *driver;
static struct seq_store *store;
static struct seq_error error;
static json_t *options; /* which the settings borrow */
static json_t *reply;

static const char *text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static int64_t number(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static bool flag(const json_t *object, const char *name)
{
    return json_is_true(json_object_get(object, name));
}

static void found(const char *list, json_t *item)
{
    json_array_append_new(json_object_get(reply, list), item);
}

static void found_row(void *context, const struct seq_row *row, const char *spelling)
{
    (void)context;
    found("rows", json_pack("{sI ss sI sI ss? ss? ss?}", "id", row->id, "prefix", row->prefix,
                            "sequence", row->sequence, "version", row->version, "by",
                            row->update_by, "time", row->update_time, "spelling", spelling));
}

static void found_meta(void *context, const struct seq_meta *meta)
{
    (void)context;
    found("metas", json_pack("[sssI]", meta->kind, meta->name, meta->value, meta->version));
}

static void found_entry(void *context, const struct seq_entry *entry)
{
    (void)context;
    found("entries",
          json_pack("{sI ss ss sI sI ss? ss ss? ss? ss? sI}", "id", entry->id, "kind", entry->kind,
                    "prefix", entry->prefix, "first", entry->first, "last", entry->last, "key",
                    entry->key, "time", entry->time, "date", entry->date, "ref", entry->ref, "hash",
                    entry->hash, "open", entry->open));
}

static size_t read_texts(const json_t *call, const char *name, const char **texts)
{
    const json_t *list = json_object_get(call, name);
    for (size_t i = 0; i < json_array_size(list); i++)
        texts[i] = json_string_value(json_array_get(list, i));
    return json_array_size(list);
}

static size_t read_metas(const json_t *call, struct seq_meta *metas)
{
    const json_t *list = json_object_get(call, "metas");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        metas[i] = (struct seq_meta){text(item, "kind"), text(item, "name"), text(item, "value"),
                                     number(item, "version"), number(item, "read_version")};
    }
    return json_array_size(list);
}

static void found_key(void *context, const struct seq_key *key)
{
    (void)context;
    found("keys", json_pack("[ssI]", key->scope, key->key, key->expires));
}

/* Each key is [scope, key, expires], and belongs to the row that its scope names. */
static size_t read_keys(const json_t *call, struct seq_key *keys)
{
    const json_t *list = json_object_get(call, "keys");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *scope = json_string_value(json_array_get(item, 0));
        keys[i] = (struct seq_key){scope,
                                   json_string_value(json_array_get(item, 1)),
                                   scope,
                                   "",
                                   "",
                                   .expires = json_integer_value(json_array_get(item, 2)),
                                   .replaces = json_is_true(json_array_get(item, 3))};
    }
    return json_array_size(list);
}

static enum seq_outcome found_ends(enum seq_outcome outcome, const struct seq_ledger_end *ends,
                                   size_t count)
{
    for (size_t i = 0; outcome == SEQ_DONE && i < count; i++)
        found("ends", json_pack("[Is]", ends[i].top, ends[i].hash));
    return outcome;
}

static struct seq_window read_window(const json_t *call)
{
    return (struct seq_window){flag(call, "ascending"), number(call, "after"),
                               number(call, "offset"), number(call, "limit")};
}

static enum seq_outcome call_schema(json_t *call)
{
    (void)call;
    char *script = driver->schema();
    json_object_set_new(reply, "script", json_string(script));
    free(script);
    return SEQ_DONE;
}

static enum seq_outcome call_open(json_t *call)
{
    static struct seq_param items[16];
    static struct seq_settings settings = {items, 0};
    const char *name;
    json_t *value;
    options = json_incref(json_object_get(call, "settings"));
    json_object_foreach (options, name, value)
        items[settings.count++] = (struct seq_param){name, json_string_value(value)};

    char *address = driver->address(&settings);
    json_object_set_new(reply, "address", json_string(address));
    free(address);
    const struct seq_access access = {number(call, "timeout_ms"), flag(call, "may_create"),
                                      flag(call, "may_migrate"), flag(call, "defers_flush")};
    return driver->open(&settings, &access, &store, &error);
}

static enum seq_outcome call_inspect(json_t *call)
{
    (void)call;
    struct seq_traits traits = {0};
    enum seq_outcome outcome = driver->inspect(store, &traits, &error);
    json_object_update_new(reply, json_pack("{sI sb ss? ss?}", "schema", traits.schema, "created",
                                            traits.created, "fingerprint", traits.fingerprint,
                                            "warning", traits.warning));
    return outcome;
}

static enum seq_outcome call_transaction(json_t *call)
{
    const char *slot = text(call, "slot");
    if (strcmp(slot, "begin") == 0)
        return driver->begin(store, flag(call, "snapshot") ? SEQ_SNAPSHOT : SEQ_WRITE, &error);
    return (strcmp(slot, "commit") == 0 ? driver->commit : driver->rollback)(store, &error);
}

static enum seq_outcome call_flush(json_t *call)
{
    (void)call;
    return driver->flush(store, &error);
}

static enum seq_outcome call_rows_find(json_t *call)
{
    static const char *prefixes[MOST];
    static struct seq_meta metas[MOST];
    static struct seq_key keys[MOST];
    static const char *end_prefixes[MOST];
    static struct seq_ledger_end ends[MOST];
    int64_t id = number(call, "id");
    const struct seq_row_search search = {.prefixes = prefixes,
                                          .prefix_count = read_texts(call, "prefixes", prefixes),
                                          .ids = &id,
                                          .id_count = id != 0,
                                          .metas = metas,
                                          .meta_count = read_metas(call, metas),
                                          .meta_found = found_meta,
                                          .keys = keys,
                                          .key_count = read_keys(call, keys),
                                          .key_found = found_key,
                                          .end_prefixes = end_prefixes,
                                          .end_count = read_texts(call, "ends", end_prefixes),
                                          .ends = ends};
    return found_ends(driver->rows_find(store, &search, found_row, NULL, &error), ends,
                      search.end_count);
}

static enum seq_outcome call_rows_list(json_t *call)
{
    const struct seq_row_filter filter = {.prefix_has = text(call, "prefix_has"),
                                          .prefix_glob = text(call, "prefix_glob"),
                                          .window = read_window(call),
                                          .scope = text(call, "scope")};
    int64_t total = -1;
    enum seq_outcome outcome = driver->rows_list(store, &filter, found_row, NULL,
                                                 flag(call, "count") ? &total : NULL, &error);
    json_object_set_new(reply, "total", json_integer(total));
    return outcome;
}

static enum seq_outcome call_rows_insert(json_t *call)
{
    static const char *prefixes[MOST];
    static struct seq_row rows[MOST];
    size_t count = read_texts(call, "prefixes", prefixes);
    for (size_t i = 0; i < count; i++)
        rows[i] = (struct seq_row){.prefix = prefixes[i], .code_length = 4};
    return driver->rows_insert(store, rows, count, &error);
}

static enum seq_outcome call_rows_update(json_t *call)
{
    static struct seq_row rows[MOST];
    static struct seq_row_update updates[MOST];
    const json_t *list = json_object_get(call, "rows");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        rows[i] = (struct seq_row){.id = number(item, "id"),
                                   .prefix = text(item, "prefix"),
                                   .sequence = number(item, "sequence"),
                                   .version = number(item, "version") + 1,
                                   .update_by = text(item, "by"),
                                   .deleted = flag(item, "deleted")};
        updates[i] = (struct seq_row_update){&rows[i], rows[i].version - 1, flag(item, "edited")};
    }
    size_t written = 0;
    enum seq_outcome outcome =
        driver->rows_update(store, updates, json_array_size(list), &written, &error);
    json_object_set_new(reply, "written", json_integer((json_int_t)written));
    return outcome;
}

static enum seq_outcome call_keys(json_t *call)
{
    static struct seq_key keys[MOST];
    size_t count = read_keys(call, keys);
    const char *slot = text(call, "slot");
    int64_t limit = number(call, "limit");
    size_t removed = 0;
    if (strcmp(slot, "keys_put") == 0)
        return driver->keys_put(store, keys, count, &error);
    if (strcmp(slot, "keys_find") == 0)
        return driver->keys_find(store, keys, count, found_key, NULL, &error);
    if (strcmp(slot, "keys_list") == 0)
        return driver->keys_list(store, count > 0 ? keys : NULL, limit, found_key, NULL, &error);
    return driver->keys_expire(store, number(call, "now"), limit, &removed, &error);
}

static enum seq_outcome call_metas_list(json_t *call)
{
    const struct seq_meta_filter filter = {text(call, "kind"), text(call, "after"),
                                           text(call, "below"), flag(call, "later_kinds"),
                                           number(call, "limit")};
    return driver->metas_list(store, &filter, found_meta, NULL, &error);
}

static enum seq_outcome call_metas_put(json_t *call)
{
    static struct seq_meta metas[MOST];
    return driver->metas_put(store, metas, read_metas(call, metas), &error);
}

static enum seq_outcome call_ledger_list(json_t *call)
{
    const json_t *below = json_object_get(call, "below");
    const struct seq_entry start = {.id = number(below, "id"), .last = number(below, "last")};
    const struct seq_entry_filter filter = {
        text(call, "prefix"), text(call, "key"),    number(call, "first"), number(call, "last"),
        text(call, "kind"),   text(call, "since"),  text(call, "until"),   flag(call, "open"),
        read_window(call),    below ? &start : NULL};
    int64_t total = -1;
    enum seq_outcome outcome = driver->ledger_list(store, &filter, found_entry, NULL,
                                                   flag(call, "count") ? &total : NULL, &error);
    json_object_set_new(reply, "total", json_integer(total));
    return outcome;
}

static enum seq_outcome call_ledger_write(json_t *call)
{
    static struct seq_entry entries[MOST];
    static const struct seq_entry *pointers[MOST];
    const json_t *list = json_object_get(call, "entries");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        entries[i] = (struct seq_entry){.id = number(item, "id"),
                                        .kind = text(item, "kind"),
                                        .prefix = text(item, "prefix"),
                                        .first = number(item, "first"),
                                        .last = number(item, "last"),
                                        .first_code = "",
                                        .last_code = "",
                                        .key = text(item, "key"),
                                        .time = text(item, "time"),
                                        .date = text(item, "date"),
                                        .ref = text(item, "ref"),
                                        .hash = text(item, "hash"),
                                        .open = number(item, "open")};
        pointers[i] = &entries[i];
    }
    bool append = strcmp(text(call, "slot"), "ledger_append") == 0;
    return (append ? driver->ledger_append : driver->ledger_settle)(store, pointers,
                                                                    json_array_size(list), &error);
}

static enum seq_outcome call_ledger_ends(json_t *call)
{
    static const char *prefixes[MOST];
    static struct seq_ledger_end ends[MOST];
    size_t count = read_texts(call, "prefixes", prefixes);
    return found_ends(driver->ledger_ends(store, prefixes, count, ends, &error), ends, count);
}

static void found_ticket(void *context, const char *id)
{
    (void)context;
    found("tickets", json_string(id));
}

static enum seq_outcome call_tickets_probe(json_t *call)
{
    static const char *const states[] = {"absent", "open", "committed"};
    static const char *ids[MOST];
    static struct seq_ticket tickets[MOST];
    size_t count = read_texts(call, "ids", ids);
    for (size_t i = 0; i < count; i++)
        tickets[i].id = ids[i];
    enum seq_outcome outcome = driver->tickets_probe(store, tickets, count, &error);
    for (size_t i = 0; outcome == SEQ_DONE && i < count; i++)
        found("tickets", json_pack("[sI]", states[tickets[i].state], tickets[i].session));
    return outcome;
}

static enum seq_outcome call_tickets_list(json_t *call)
{
    return driver->tickets_list(store, number(call, "limit"), found_ticket, NULL, &error);
}

static enum seq_outcome call_tickets_write(json_t *call)
{
    static const char *ids[MOST];
    size_t count = read_texts(call, "ids", ids);
    bool claim = strcmp(text(call, "slot"), "tickets_claim") == 0;
    return (claim ? driver->tickets_claim : driver->tickets_remove)(store, ids, count, &error);
}

static enum seq_outcome run(json_t *call)
{
    static const struct {
        const char *name;
        enum seq_outcome (*call)(json_t *call);
    } slots[] = {
        {"schema", call_schema},
        {"open", call_open},
        {"inspect", call_inspect},
        {"begin", call_transaction},
        {"commit", call_transaction},
        {"rollback", call_transaction},
        {"flush", call_flush},
        {"rows_find", call_rows_find},
        {"rows_list", call_rows_list},
        {"rows_insert", call_rows_insert},
        {"rows_update", call_rows_update},
        {"keys_put", call_keys},
        {"keys_find", call_keys},
        {"keys_list", call_keys},
        {"keys_expire", call_keys},
        {"metas_list", call_metas_list},
        {"metas_put", call_metas_put},
        {"ledger_list", call_ledger_list},
        {"ledger_append", call_ledger_write},
        {"ledger_settle", call_ledger_write},
        {"ledger_ends", call_ledger_ends},
        {"tickets_probe", call_tickets_probe},
        {"tickets_list", call_tickets_list},
        {"tickets_claim", call_tickets_write},
        {"tickets_remove", call_tickets_write},
    };
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        if (strcmp(slots[i].name, text(call, "slot")) == 0)
            return slots[i].call(call);
    abort();
}

static void interrupt(int number)
{
    (void)number;
    driver->interrupt(store);
}

int main(int count, char **arguments)
{
    static const char *const outcomes[] = {"done",    "conflict", "locked", "lost",
                                           "refused", "unknown",  "failed", "missing"};
    void *module = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    if (!module || !(driver = dlsym(module, "seq_driver")))
        return EXIT_FAILURE;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);

    for (json_t *call; (call = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));) {
        reply = json_pack("{s[] s[] s[] s[] s[] s[]}", "rows", "keys", "metas", "entries", "ends",
                          "tickets");
        enum seq_outcome outcome = run(call);
        json_object_update_new(reply, json_pack("{ss ss}", "outcome", outcomes[outcome], "error",
                                                outcome == SEQ_DONE ? "" : error.message));
        json_dumpf(reply, stdout, JSON_COMPACT);
        putchar('\n');
        fflush(stdout);
        json_decref(reply);
        json_decref(call);
    }
    if (store)
        driver->close(store);
    json_decref(options);
    return EXIT_SUCCESS;
}
