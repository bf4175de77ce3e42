#include "common/command.h"

#define VARIABLE_MARK "vars."

static bool is_variable(const char *name)
{
    return g_ascii_strncasecmp(name, VARIABLE_MARK, strlen(VARIABLE_MARK)) == 0;
}

/* The parameter's name as the operation spells it, or NULL. */
static const char *spelling(const struct seq_op *op, const char *name)
{
    for (const struct seq_field *const *each = op->params; *each; each++)
        if (g_ascii_strcasecmp((*each)->name, name) == 0)
            return (*each)->name;
    return NULL;
}

/* If none of that name knows all the options, the last will say which is wrong. */
static const struct seq_op *find_op(const struct seq_host *host, const struct words *words)
{
    const struct seq_op *found = NULL;
    for (const struct seq_op *const *op = host->ops; *op; op++) {
        if (!(*op)->command || !word_is(words->items, (*op)->command))
            continue;
        found = *op;
        bool knows_all = true;
        for (const struct word *word = words->items + 1; word < words->items + words->count; word++)
            knows_all &= !word->equals || is_variable(word->text) || spelling(found, word->text);
        if (knows_all)
            break;
    }
    return found;
}

static size_t read_options(const struct seq_op *op, struct words *words, struct seq_param *params)
{
    size_t count = 0;
    for (const struct word *word = words->items + 1; word < words->items + words->count; word++) {
        if (!word->equals)
            continue;
        for (size_t i = 0; is_variable(word->text) && i < strlen(VARIABLE_MARK); i++)
            word->text[i] = VARIABLE_MARK[i];
        const char *name = spelling(op, word->text);
        params[count++] = (struct seq_param){name ? name : word->text, word->equals + 1};
    }
    return count;
}

/* A series stands in for the prefix. */
static bool is_given(const struct seq_param *params, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(params[i].name, name) == 0 ||
            (strcmp(name, "prefix") == 0 && strcmp(params[i].name, "series") == 0))
            return true;
    return false;
}

bool command_run(struct session *session, struct words *words, int style)
{
    for (size_t i = 1; i < words->count; i++)
        if (words->items[i].equals)
            *words->items[i].equals = '\0';
    const struct seq_op *op = find_op(session->host, words);
    if (!op)
        return session_refuse(session, style, SEQ_NO_ROUTE, "there is no command %.40s; try HELP",
                              words->items->text);

    struct seq_param params[WORDS_MAX];
    size_t count = read_options(op, words, params);
    size_t place = 0;
    for (const struct word *word = words->items + 1; word < words->items + words->count; word++) {
        if (word->equals)
            continue;
        while (place < op->arguments && is_given(params, count, op->params[place]->name))
            place++;
        if (place == op->arguments)
            return session_refuse(session, style, SEQ_INVALID,
                                  "%s has one argument too many, \"%.40s\"; give options as "
                                  "name=value, a prefix or else a series, and quote spaces",
                                  op->command, word->text);
        params[count++] = (struct seq_param){op->params[place++]->name, word->text};
    }
    return call_submit(session, &(struct request){op, params, count}, NULL, style);
}

bool command_sign_in(struct session *session, const char *secret, int style)
{
    if (!session->host->admits(session->host, secret)) {
        session_refuse(session, style, SEQ_UNAUTHORIZED, "the token is unknown or revoked");
        return false;
    }
    g_free(session->credential);
    session->credential = g_strdup(secret);
    return true;
}

bool command_check_ready(struct session *session, const struct words *words, int style, bool *held)
{
    static const char option[] = "backend=";
    const char *backend = words->count > 1 ? words->items[1].text : "";
    if (g_ascii_strncasecmp(backend, option, strlen(option)) == 0)
        backend += strlen(option);

    struct seq_error error = {"READY takes at most a backend's name"};
    enum seq_status status =
        words->count > 2 ? SEQ_INVALID
                         : session->host->ready(session->host, *backend ? backend : NULL, &error);
    if (status != SEQ_OK)
        session_refuse(session, style, status, "%s", error.message);
    *held = strcmp(error.message, "held") == 0;
    return status == SEQ_OK;
}

char **command_help(const struct seq_host *host)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (const struct seq_op *const *op = host->ops; *op; op++) {
        if (!(*op)->command)
            continue;
        g_autoptr(GString) line = g_string_new((*op)->command);
        for (size_t i = 0; (*op)->params[i]; i++) {
            const struct seq_field *param = (*op)->params[i];
            g_string_append_printf(line, " %s%s", param->name,
                                   i < (*op)->arguments        ? ""
                                   : param->kind == SEQ_RECORD ? ".NAME="
                                                               : "=");
        }
        g_string_append_printf(line, " - %s", (*op)->summary);
        g_strv_builder_add(lines, line->str);
    }
    g_strv_builder_add(lines, "READY backend= - Say whether a database answers");
    g_strv_builder_add(lines, "AUTH secret - Sign in with a token");
    return g_strv_builder_end(lines);
}
