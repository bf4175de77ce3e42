/* The servers and copies of one test, and the program that runs the tests. */
#include "rig.h"

static GArray *tests;

static struct {
    char *folder;
    const char *server;
    GHashTable *servers;
    GPtrArray *sent; /* NULL where the reply has been collected */
    GPtrArray *backups;
    struct reply reply;
} rig;

void on(const char *server)
{
    rig.server = server;
}

void stop(void)
{
    g_hash_table_remove(rig.servers, rig.server);
}

void start_beside(const char *server, const char *yaml)
{
    stop();
    struct seq_error error;
    struct seq_api *api = open_config(rig.folder, server, yaml, &error);
    if (!api)
        fail_msg("%s", error.message);
    g_hash_table_insert(rig.servers, (char *)rig.server, api);
}

void start(const char *yaml)
{
    start_beside(rig.server, yaml);
}

const char *objection_to(const char *yaml)
{
    struct seq_error error;
    struct seq_api *api = open_config(rig.folder, "trial", yaml, &error);
    seq_api_close(api);
    return api ? "accepted" : fake_intern(error.message);
}

struct seq_api *current_server(void)
{
    return g_hash_table_lookup(rig.servers, rig.server);
}

const char *file_named(const char *name)
{
    return text("%s/%s", rig.folder, name);
}

struct fake_table *backup(void)
{
    struct fake_table *copy = g_new(struct fake_table, 1);
    *copy = fake_copy(DB);
    g_ptr_array_add(rig.backups, copy);
    return copy;
}

void send_off(const char *command)
{
    g_ptr_array_add(rig.sent, pending_start(current_server(), command));
}

const struct reply *run(const char *command)
{
    reply_clear(&rig.reply);
    if (g_str_has_prefix(command, "await ")) {
        guint64 number = g_ascii_strtoull(command + strlen("await "), NULL, 10);
        assert_in_range(number, 1, rig.sent->len);
        rig.reply = pending_finish(g_steal_pointer(&rig.sent->pdata[number - 1]));
    } else {
        rig.reply = call(current_server(), command);
    }
    return &rig.reply;
}

static void close_server(void *api)
{
    seq_api_close(api);
}

static void free_backup(void *copy)
{
    fake_table_clear(copy);
    g_free(copy);
}

static int set_up(void **state G_GNUC_UNUSED)
{
    rig.folder = folder_new();
    rig.server = "a";
    rig.servers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, close_server);
    rig.sent = g_ptr_array_new();
    rig.backups = g_ptr_array_new_with_free_func(free_backup);
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    HEAL();
    for (guint i = 0; i < rig.sent->len; i++)
        if (rig.sent->pdata[i])
            run(text("await %u", i + 1));
    reply_clear(&rig.reply);
    g_ptr_array_unref(rig.sent);
    g_hash_table_unref(rig.servers);
    g_ptr_array_unref(rig.backups);
    fake_drop_all();
    folder_remove(rig.folder);
    return 0;
}

void rig_add_test(const char *name, CMUnitTestFunction test)
{
    if (!tests)
        tests = g_array_new(FALSE, FALSE, sizeof(struct CMUnitTest));
    struct CMUnitTest entry = {name, test, set_up, tear_down, NULL};
    g_array_append_val(tests, entry);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests(argv[0], (void *)tests->data, tests->len, NULL, NULL);
}
