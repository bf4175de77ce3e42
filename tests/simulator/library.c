/* Servers as SeqApi handles, with real threads and real time, for rounds on a real database. */
#include "server.h"
#include "world.h"

const bool world_is_simulated = false;

void world_begin(guint32 seed G_GNUC_UNUSED, GString *log G_GNUC_UNUSED)
{
}

void world_end(void)
{
}

void world_wait(int64_t microseconds G_GNUC_UNUSED)
{
}

void world_while_asleep(void (*work)(void) G_GNUC_UNUSED)
{
}

struct sent {
    struct pending *pending;
    struct reply *reply;
};

struct server {
    struct seq_api *api;
    GArray *sent;
};

struct server *server_start(const char *config, struct seq_error *error)
{
    struct server server = {0};
    if (seq_api_open(config, "test", &server.api, error) != SEQ_OK)
        return NULL;
    server.sent = g_array_new(FALSE, FALSE, sizeof(struct sent));
    return g_memdup2(&server, sizeof server);
}

void server_stop(struct server *server)
{
    seq_api_close(server->api);
    g_array_unref(server->sent);
    g_free(server);
}

void server_send(struct server *server, const char *command, struct reply *reply)
{
    struct sent sent = {pending_start(server->api, command), reply};
    g_array_append_val(server->sent, sent);
}

void server_serve(struct server *server)
{
    for (guint i = 0; i < server->sent->len; i++) {
        const struct sent *sent = &g_array_index(server->sent, struct sent, i);
        *sent->reply = pending_finish(sent->pending);
    }
    g_array_set_size(server->sent, 0);
}

void server_heartbeat(struct server *server G_GNUC_UNUSED)
{
}

char *server_export(const char *config G_GNUC_UNUSED)
{
    g_error("SeqApi has no export");
}

bool server_import(const char *config G_GNUC_UNUSED, const char *file G_GNUC_UNUSED)
{
    g_error("SeqApi has no import");
}

bool server_recover(const char *config G_GNUC_UNUSED, const char *margin G_GNUC_UNUSED)
{
    g_error("SeqApi has no recover");
}
