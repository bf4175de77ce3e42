/* The Redis protocol: the line commands, the counter commands, and what clients send to connect. */
#include "common/command.h"
#include "resp/frame.h"
#include "resp/reply.h"

/* A session's mode is STYLE_RESP3 and this. */
enum {
    IN_MULTI = 1 << 8
};

static int style_of(const struct session *session, const struct words *words G_GNUC_UNUSED)
{
    return (int)session->mode & STYLE_RESP3;
}

static bool say(struct session *session, const char *reply)
{
    g_string_append(session_reply(session), reply);
    return true;
}

static bool say_value(struct session *session, struct seq_value value)
{
    reply_value(session_reply(session), style_of(session, NULL), &value);
    return true;
}

static bool refuse(struct session *session, enum seq_status status, const char *message)
{
    return session_refuse(session, style_of(session, NULL), status, "%s", message);
}

static const struct seq_op *op_named(const struct session *session, const char *name)
{
    const struct seq_op *const *op = session->host->ops;
    while (strcmp((*op)->name, name) != 0)
        op++;
    return *op;
}

/* A Redis key is the prefix, whatever it holds. */
static bool submit(struct session *session, const char *name, const struct words *words, int style)
{
    struct seq_param params[] = {{"prefix", words->items[1].text},
                                 {"size", words->count > 2 ? words->items[2].text : NULL}};
    struct request request = {op_named(session, name), params, words->count - 1};
    return call_submit(session, &request, NULL, style | style_of(session, NULL));
}

static bool incr(struct session *session, const struct words *words)
{
    if (words->count > 2 && !*words->items[2].text)
        return refuse(session, SEQ_INVALID, "size must be a whole number from 1");
    return submit(session, "increment", words, 0);
}

static bool get(struct session *session, const struct words *words)
{
    return submit(session, "info", words, STYLE_GET);
}

/*
 * Counter libraries start with SETNX key 0. For a token that may not create, a draw of no numbers
 * does as well: it leaves a counter alone, or starts it at 0.
 */
static bool create(struct session *session, const struct words *words, int style)
{
    const char *value = words->items[2].text;
    if (!*value)
        return refuse(session, SEQ_INVALID, "sequence must be a whole number from 0");
    const struct seq_param prefix = {"prefix", words->items[1].text};
    const struct seq_param at_value[] = {prefix, {"sequence", value}};
    const struct seq_param no_numbers[] = {prefix, {"size", "0"}};
    struct request request = {op_named(session, "create"), at_value, G_N_ELEMENTS(at_value)};
    struct request draw = {op_named(session, "generate"), no_numbers, G_N_ELEMENTS(no_numbers)};
    return call_submit(session, &request, strcmp(value, "0") == 0 ? &draw : NULL,
                       style | style_of(session, NULL));
}

static bool setnx(struct session *session, const struct words *words)
{
    return create(session, words, STYLE_SETNX);
}

static bool set(struct session *session, const struct words *words)
{
    if (words->count == 4 && word_is(&words->items[3], "NX"))
        return create(session, words, STYLE_SET_NX);
    return refuse(session, SEQ_NO_ROUTE,
                  "SET works only as SET prefix number NX, since a counter never expires or goes "
                  "down; ADVANCE raises one");
}

static bool ready(struct session *session, const struct words *words)
{
    bool held = false;
    return !command_check_ready(session, words, 0, &held) ||
           say(session, held ? "+OK held\r\n" : "+OK\r\n");
}

static bool echo(struct session *session, const struct words *words)
{
    if (words->count == 1)
        return say(session, "+PONG\r\n");
    /* Byte for byte, NULs too: redis-cli --pipe waits for twenty random ones. */
    const struct word *word = &words->items[1];
    reply_bytes(session_reply(session), word->sent ? word->sent : word->text, strlen(word->text));
    return true;
}

static bool auth(struct session *session, const struct words *words)
{
    return !command_sign_in(session, words->items[words->count - 1].text, 0) ||
           say(session, "+OK\r\n");
}

static bool hello(struct session *session, const struct words *words)
{
    const struct word *items = words->items;
    if (words->count > 1 && !word_is(&items[1], "2") && !word_is(&items[1], "3"))
        return say(session, "-NOPROTO the protocol version must be 2 or 3\r\n");
    for (size_t i = 2; i < words->count; i += word_is(&items[i], "AUTH") ? 3 : 2) {
        bool signs_in = word_is(&items[i], "AUTH");
        if (i + 1 + signs_in >= words->count || !(signs_in || word_is(&items[i], "SETNAME")))
            return refuse(session, SEQ_INVALID, "HELLO takes AUTH user secret, and SETNAME name");
        if (signs_in && !command_sign_in(session, items[i + 2].text, 0))
            return true;
    }
    if (words->count > 1)
        session->mode = word_is(&items[1], "3") ? STYLE_RESP3 : 0;

    const struct seq_value about[] = {
        {SEQ_TEXT, "server", .text = "micro-seq"},
        {SEQ_TEXT, "version", .text = session->host->version},
        {SEQ_NUMBER, "proto", .number = session->mode & STYLE_RESP3 ? 3 : 2},
        {SEQ_NUMBER, "id", .number = 0},
        {SEQ_TEXT, "mode", .text = "standalone"},
        {SEQ_TEXT, "role", .text = "master"},
        {SEQ_LIST, "modules", .count = 0},
    };
    return say_value(session,
                     (struct seq_value){SEQ_RECORD, .items = about, .count = G_N_ELEMENTS(about)});
}

/* Clients choose their dialect by redis_version, and hold back while `loading` is not 0. */
static bool info(struct session *session, const struct words *words G_GNUC_UNUSED)
{
    g_autofree char *text = g_strdup_printf(
        "# Server\r\nredis_version:6.0.0\r\nredis_mode:standalone\r\nmicro_seq_version:%s\r\n\r\n"
        "# Persistence\r\nloading:0\r\n\r\n# Replication\r\nrole:master\r\n",
        session->host->version);
    return say_value(session, (struct seq_value){SEQ_TEXT, .text = text});
}

static bool client(struct session *session, const struct words *words)
{
    if (word_is(&words->items[1], "GETNAME"))
        return say_value(session, (struct seq_value){.kind = SEQ_NULL});
    if (word_is(&words->items[1], "SETNAME") || word_is(&words->items[1], "SETINFO"))
        return say(session, "+OK\r\n");
    return refuse(session, SEQ_NO_ROUTE, "CLIENT has only SETNAME, GETNAME and SETINFO");
}

/* redis-benchmark wants a value for the settings that it asks about. */
static bool config(struct session *session, const struct words *words)
{
    if (!word_is(&words->items[1], "GET"))
        return refuse(session, SEQ_NO_ROUTE, "CONFIG has only GET");
    const struct word *name = &words->items[2];
    struct seq_value setting = {SEQ_TEXT, name->text, .text = word_is(name, "save") ? "" : "no"};
    bool known = word_is(name, "save") || word_is(name, "appendonly");
    return say_value(session, (struct seq_value){SEQ_RECORD, .items = &setting, .count = known});
}

static bool command(struct session *session, const struct words *words)
{
    bool docs = words->count > 1 && word_is(&words->items[1], "DOCS");
    return say_value(session, (struct seq_value){.kind = docs ? SEQ_RECORD : SEQ_LIST});
}

static bool select_database(struct session *session, const struct words *words)
{
    return word_is(&words->items[1], "0")
               ? say(session, "+OK\r\n")
               : refuse(session, SEQ_INVALID, "there is only database 0");
}

static bool help(struct session *session, const struct words *words G_GNUC_UNUSED)
{
    g_auto(GStrv) lines = command_help(session->host);
    GString *out = session_reply(session);
    g_string_append_printf(out, "*%u\r\n", g_strv_length(lines));
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "+%s\r\n", *line);
    return true;
}

static bool quit(struct session *session, const struct words *words G_GNUC_UNUSED)
{
    session->closing = true;
    return say(session, "+OK\r\n");
}

/* Clients send a whole transaction at once. Were its draws to run, they would be spent unseen. */
static bool multi(struct session *session, const struct words *words)
{
    bool ends = word_is(words->items, "EXEC") || word_is(words->items, "DISCARD");
    session->mode = ends ? session->mode & ~(unsigned)IN_MULTI : session->mode | IN_MULTI;
    return refuse(session, SEQ_NO_ROUTE,
                  "there are no transactions, and nothing was spent; use a plain pipeline");
}

static bool run(struct session *session, struct words *words)
{
    static const struct {
        const char *name;
        size_t min_words;
        size_t max_words;
        bool (*run)(struct session *session, const struct words *words);
    } commands[] = {
        {"INCR", 2, 2, incr},
        {"INCRBY", 3, 3, incr},
        {"GET", 2, 2, get},
        {"SETNX", 3, 3, setnx},
        {"SET", 3, WORDS_MAX, set},
        {"READY", 1, WORDS_MAX, ready},
        {"PING", 1, 2, echo},
        {"ECHO", 2, 2, echo},
        {"AUTH", 2, 3, auth},
        {"HELLO", 1, WORDS_MAX, hello},
        {"INFO", 1, WORDS_MAX, info},
        {"CLIENT", 2, WORDS_MAX, client},
        {"CONFIG", 3, WORDS_MAX, config},
        {"COMMAND", 1, WORDS_MAX, command},
        {"SELECT", 2, 2, select_database},
        {"HELP", 1, 1, help},
        {"QUIT", 1, WORDS_MAX, quit},
        {"MULTI", 1, WORDS_MAX, multi},
    };

    if ((session->mode & IN_MULTI) && !word_is(words->items, "QUIT"))
        return multi(session, words);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!word_is(words->items, commands[i].name))
            continue;
        if (words->count < commands[i].min_words || words->count > commands[i].max_words)
            return session_refuse(session, 0, SEQ_INVALID, "wrong number of arguments for %s",
                                  commands[i].name);
        return commands[i].run(session, words);
    }
    return command_run(session, words, style_of(session, words));
}

static struct seq_frontend *start(const struct seq_host *host,
                                  const struct seq_settings *settings G_GNUC_UNUSED,
                                  struct evconnlistener *listener)
{
    static const struct protocol resp = {
        frame_scan, style_of, run, {reply_write, reply_write_code}};
    return sessions_start(&resp, host, listener);
}

const struct seq_plugin seq_plugin = {
    {SEQ_PLUGIN_ABI, NULL, NULL}, start, sessions_drain, sessions_stop};
