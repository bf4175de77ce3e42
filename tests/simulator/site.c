/* The servers of a round: their configurations, starting and stopping them, and asking them. */
#include "round.h"

#include <stdio.h>

void write_file(const struct round *round, const char *path, const char *contents)
{
    FILE *file = fopen(path, "w");
    if (!file || fputs(contents, file) == EOF || fclose(file) != 0)
        fail(round, text("%s cannot be written", path));
}

const char *config_of(const struct round *round, int server)
{
    return text("%s/server%d.yaml", round->folder, server);
}

static void append_series(GString *yaml, int index, const struct series *series)
{
    g_string_append_printf(yaml, "\n- {name: file%d, pattern: '%s'", index, series->pattern);
    if (strstr(series->pattern, "{v}"))
        g_string_append(yaml, ", vars: {v: '*'}");
    if (series->restart)
        g_string_append_printf(yaml, ", restart: %s", series->restart);
    if (series->start > 1)
        g_string_append_printf(yaml, ", start: %" PRId64, series->start);
    g_string_append(yaml, series->ledger ? ", ledger: true}" : "}");
}

static void write_config(struct round *round, int server)
{
    const struct options *options = round->options;
    g_autoptr(GString) yaml = g_string_new(
        options->without_overlap_guard ? "rules: [{match: '*', overlap: allow}]" : round->rules);
    g_string_append(yaml, "\nseries:");
    for (int i = 0; i < SERIES; i++)
        append_series(yaml, i, &round->in_file[i]);
    g_string_append(yaml, bills_series(round, server));
    g_string_append(yaml, world_is_simulated ? gapless_series() : "");
    g_string_append_printf(yaml, "\nwitness: %s", witness_setting(round, server));
    tell(round, "server %d starts with:\n%s", server, yaml->str);

    g_string_append_printf(yaml, "\nbackends: [%s]\nlog_level: error\nmodule_dirs: ['%s']\n",
                           options->backend     ? options->backend
                           : world_is_simulated ? "{name: main, driver: memory, timeout: 8s}"
                                                : "{name: main, driver: memory, timeout: 60s}",
                           MEMORY_FOLDER);
    write_file(round, config_of(round, server), yaml->str);
}

void start_server(struct round *round, int server)
{
    struct seq_error error;
    write_config(round, server);
    round->had_cache |= has_cache(round);
    round->servers[server] = server_start(config_of(round, server), &error);
    if (!round->servers[server])
        fail(round, error.message);
}

void start_stopped_servers(struct round *round)
{
    int first = random_server(round);
    for (int i = 0; i < round->server_count; i++) {
        int server = (first + i) % round->server_count;
        if (!round->servers[server])
            start_server(round, server);
    }
}

void stop_server(struct round *round, int server)
{
    tell(round, "server %d stops", server);
    g_clear_pointer(&round->servers[server], server_stop);
}

void pass_time(struct round *round, int64_t microseconds)
{
    tell(round, "%" PRId64 " ms pass", microseconds / MILLISECONDS(1));
    world_wait(microseconds);
    if (world_is_simulated)
        give_heartbeats();
}

void round_open(struct round *round)
{
    round->folder = folder_new();
    round->seen = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    round->codes = g_ptr_array_new();
    round->receipts = g_array_new(FALSE, FALSE, sizeof(struct receipt));
    round->notes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    round->former_widths = g_array_new(FALSE, FALSE, sizeof(struct row));

    round->server_count = 2 + ONE_IN(round, 3);
    choose_witnesses(round);
    round->rules = random_rules(round);
    for (int i = 0; i < SERIES; i++)
        round->in_file[i] = random_series(round, &round->in_file[MAX(i - 1, 0)]);
    bills_open(round);
    callers_open(round);
    if (world_is_simulated)
        faults_attach(round);
    start_stopped_servers(round);
    pass_time(round, SECONDS(1));
}

void round_close(struct round *round)
{
    for (int i = 0; i < round->server_count; i++)
        stop_server(round, i);
    drop_backup(round);
    g_free(round->export);
    g_free(round->bills);
    callers_close(round);
    fake_drop_all();
    g_hash_table_unref(round->seen);
    g_ptr_array_unref(round->codes);
    g_array_unref(round->receipts);
    g_hash_table_unref(round->notes);
    g_array_unref(round->former_widths);
}

static struct reply send_and_serve(struct round *round, int server, const char *command)
{
    struct reply reply = {0};
    server_send(round->servers[server], command, &reply);
    server_serve(round->servers[server]);
    return reply;
}

struct reply look(struct round *round, int server, const char *command)
{
    struct reply reply = send_and_serve(round, server, command);
    DEMAND(round, !(OR(reply.status) & TROUBLE), "%s failed on server %d without a fault: %s",
           command, server, reply.error.message);
    return reply;
}

struct reply ask(struct round *round, int server, const char *command, unsigned excused)
{
    struct reply reply = send_and_serve(round, server, command);
    tell_reply(round, server, command, &reply);
    DEMAND(round, OR(reply.status) & (OR(SEQ_OK) | excused), "%s was refused: %s", command,
           reply.error.message);
    return reply;
}

int64_t number_in(const struct seq_value *record, const char *name)
{
    return record ? seq_member(record, name)->number : 0;
}

bool has_cache(const struct round *round)
{
    return strstr(round->rules, "cache") != NULL;
}
