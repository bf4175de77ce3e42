/*
 * Applications that number a document inside their own transaction, each on a thread of its own.
 * A caller takes its number, works for 20 ms and commits. The number comes from micro-seq with a
 * ticket, or from a counter row if no server's port is given.
 */
#include <err.h>
#include <gio/gio.h>
#include <stdlib.h>
#include <string.h>

#include "connection.h"
#include "tally.h"

enum {
    CALLERS = 32,
    WORK_MICROSECONDS = 20000,
    SILENCE_SECONDS = 30,
};

struct run {
    gboolean is_mysql;
    uint64_t deadline;
    GMutex lock; /* guards the tally */
    struct tally tally;
};

struct caller {
    struct run *run;
    dbi_conn database;
    GSocketConnection *server; /* or NULL, to use the counter row */
    GDataInputStream *replies;
    GThread *thread;
};

static void connect_to_server(struct caller *caller, uint16_t port)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, SILENCE_SECONDS);
    caller->server = g_socket_client_connect_to_host(client, "127.0.0.1", port, NULL, &error);
    if (!caller->server)
        errx(EXIT_FAILURE, "%s", error->message);
    caller->replies =
        g_data_input_stream_new(g_io_stream_get_input_stream(G_IO_STREAM(caller->server)));
}

static void draw_with_ticket(const struct caller *caller)
{
    g_autofree char *ticket = g_uuid_string_random();
    g_autofree char *insert = g_strdup_printf(
        caller->run->is_mysql
            ? "INSERT INTO micro_seq_ticket (id, session) VALUES ('%s', CONNECTION_ID())"
            : "INSERT INTO micro_seq_ticket (id) VALUES ('%s')",
        ticket);
    connection_run(caller->database, insert);

    g_autoptr(GError) error = NULL;
    if (!g_output_stream_printf(g_io_stream_get_output_stream(G_IO_STREAM(caller->server)), NULL,
                                NULL, &error, "NEXT series=invoice ticket=%s\r\n", ticket))
        errx(EXIT_FAILURE, "cannot send: %s", error->message);
    g_autofree char *reply = g_data_input_stream_read_line(caller->replies, NULL, NULL, &error);
    if (!reply)
        errx(EXIT_FAILURE, "no reply: %s", error ? error->message : "the server hung up");
    if (!g_str_has_prefix(reply, "OK "))
        errx(EXIT_FAILURE, "unexpected reply: %s", reply);
}

static void *run_transactions(void *data)
{
    const struct caller *caller = data;
    struct run *run = caller->run;
    for (uint64_t began = tally_now(); began < run->deadline; began = tally_now()) {
        connection_run(caller->database, "BEGIN");
        if (caller->server)
            draw_with_ticket(caller);
        else
            connection_run(caller->database, "UPDATE counter SET n = n + 1");
        g_usleep(WORK_MICROSECONDS);
        connection_run(caller->database, "COMMIT");
        g_mutex_lock(&run->lock);
        tally_add(&run->tally, tally_now() - began);
        g_mutex_unlock(&run->lock);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static struct run run;
    static struct caller callers[CALLERS];
    if (argc != 7 && argc != 8)
        errx(2, "usage: bench-callers DRIVER PORT DATABASE USER PASSWORD SECONDS [SERVER_PORT]");

    dbi_inst instance = NULL;
    if (dbi_initialize_r(NULL, &instance) <= 0)
        errx(EXIT_FAILURE, "libdbi has no drivers");
    run.is_mysql = strcmp(argv[1], "mysql") == 0;
    for (struct caller *caller = callers; caller < callers + CALLERS; caller++) {
        *caller = (struct caller){.run = &run, .database = connection_open(instance, argv + 1)};
        if (argc == 8)
            connect_to_server(caller, (uint16_t)strtol(argv[7], NULL, 10));
    }

    uint64_t start = tally_now();
    run.deadline = start + (uint64_t)(strtod(argv[6], NULL) * TALLY_NS_PER_SECOND);
    for (size_t i = 0; i < CALLERS; i++)
        callers[i].thread = g_thread_new("caller", run_transactions, &callers[i]);
    for (size_t i = 0; i < CALLERS; i++)
        g_thread_join(callers[i].thread);
    tally_print(&run.tally, tally_now() - start);

    for (size_t i = 0; i < CALLERS; i++) {
        g_clear_object(&callers[i].replies);
        g_clear_object(&callers[i].server);
        dbi_conn_close(callers[i].database);
    }
    dbi_shutdown_r(instance);
    return EXIT_SUCCESS;
}
