/* The line protocol: a command a line, for people at telnet and for scripts. */
#include "common/command.h"
#include "line/reply.h"

/* A style is whether the command ended in CRLF. */
static int style_of(const struct session *session G_GNUC_UNUSED, const struct words *words)
{
    return words->crlf;
}

static bool say(struct session *session, const char *line, int crlf)
{
    reply_end_line(g_string_append(session_reply(session), line), crlf);
    return true;
}

static bool help(struct session *session, int crlf)
{
    static const char *const own[] = {"PING - Answer PONG", "HELP - List the commands",
                                      "QUIT - Close the connection", NULL};
    g_auto(GStrv) shared = command_help(session->host);
    GString *out = session_reply(session);
    const char *const *lists[] = {(const char *const *)shared, own};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *line = lists[i]; *line; line++)
            reply_end_line(g_string_append(g_string_append(out, "* "), *line), crlf);
    reply_end_line(g_string_append(out, "OK"), crlf);
    return true;
}

static bool run(struct session *session, struct words *words)
{
    const struct word *first = words->items;
    int crlf = words->crlf;
    if (word_is(first, "PING"))
        return say(session, "OK PONG", crlf);
    if (word_is(first, "HELP"))
        return help(session, crlf);
    if (word_is(first, "QUIT")) {
        session->closing = true;
        return say(session, "OK", crlf);
    }
    if (word_is(first, "READY")) {
        bool held = false;
        return !command_check_ready(session, words, crlf, &held) ||
               say(session, held ? "OK held" : "OK", crlf);
    }
    if (!word_is(first, "AUTH"))
        return command_run(session, words, crlf);
    if (words->count != 2)
        return session_refuse(session, crlf, SEQ_INVALID, "AUTH takes one word, a token's secret");
    return !command_sign_in(session, first[1].text, crlf) || say(session, "OK", crlf);
}

static struct seq_frontend *start(const struct seq_host *host,
                                  const struct seq_settings *settings G_GNUC_UNUSED,
                                  struct evconnlistener *listener)
{
    static const struct protocol line = {
        words_scan_line, style_of, run, {reply_write, reply_write_code}};
    return sessions_start(&line, host, listener);
}

const struct seq_plugin seq_plugin = {
    {SEQ_PLUGIN_ABI, NULL, NULL}, start, sessions_drain, sessions_stop};
