/* The line protocol: a command a line, for people at telnet and for scripts. */
#include "common/command.h"

#include <inttypes.h>

/* A style is whether the command ended in CRLF. */
static int style_of(const struct session *session G_GNUC_UNUSED, const struct words *words)
{
    return words->crlf;
}

static void end_line(GString *out, int crlf)
{
    g_string_append(out, crlf ? "\r\n" : "\n");
}

static bool is_table(const struct seq_value *value)
{
    return value->kind == SEQ_LIST && (value->count == 0 || value->items->kind == SEQ_RECORD);
}

/* Appends all but the tables in `value`, as words with a space before each. */
static void append_words(GString *out, const struct seq_value *value)
{
    if (is_table(value) || (value->kind == SEQ_NULL && !value->name))
        return;
    if (value->kind == SEQ_LIST || value->kind == SEQ_RECORD) {
        for (size_t i = 0; i < value->count; i++)
            append_words(out, &value->items[i]);
        return;
    }
    g_string_append_c(out, ' ');
    if (value->name)
        g_string_append_c(g_string_append(out, value->name), '=');
    if (value->kind == SEQ_TEXT)
        words_append_word(out, value->text);
    else if (value->kind == SEQ_NUMBER)
        g_string_append_printf(out, "%" PRId64, value->number);
    else if (value->kind == SEQ_BOOLEAN)
        g_string_append(out, value->number ? "true" : "false");
}

static void append_tables(GString *out, const struct seq_value *value, int crlf)
{
    for (size_t i = 0; value->kind == SEQ_RECORD && i < value->count; i++)
        append_tables(out, &value->items[i], crlf);
    for (size_t i = 0; is_table(value) && i < value->count; i++) {
        append_words(g_string_append_c(out, '*'), &value->items[i]);
        end_line(out, crlf);
    }
}

static void render(GString *out, const struct seq_host *host, int crlf,
                   const struct seq_reply *reply)
{
    if (reply->status == SEQ_OK) {
        append_tables(out, &reply->value, crlf);
        append_words(g_string_append(out, "OK"), &reply->value);
    } else {
        g_string_append_printf(out, "ERR %s ", host->describe(reply->status)->name);
        words_append_text(out, reply->message);
    }
    end_line(out, crlf);
}

static bool say(struct session *session, const char *line, int crlf)
{
    end_line(g_string_append(session_reply(session), line), crlf);
    return true;
}

static bool help(struct session *session, int crlf)
{
    static const char *const own[] = {"AUTH secret - Sign in with a token", "PING - Answer PONG",
                                      "HELP - List the commands", "QUIT - Close the connection",
                                      NULL};
    g_auto(GStrv) shared = command_help(session->host);
    GString *out = session_reply(session);
    const char *const *lists[] = {(const char *const *)shared, own};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *line = lists[i]; *line; line++)
            end_line(g_string_append(g_string_append(out, "* "), *line), crlf);
    end_line(g_string_append(out, "OK"), crlf);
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
    static const struct protocol line = {words_scan_line, style_of, run, render};
    return sessions_start(&line, host, listener);
}

const struct seq_plugin seq_plugin = {
    {SEQ_PLUGIN_ABI, sizeof seq_plugin, NULL, NULL}, start, sessions_drain, sessions_stop};
