/* The `tokens` section. */
#include "base/text.h"
#include "config/sections.h"

static const char *read_secret_file(struct section entry)
{
    const char *path = section_path(entry, "secret_file");
    if (!path)
        return NULL;
    g_autofree char *text = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &text, NULL, &failure)) {
        section_fail(entry, "secret_file", "%s", failure->message);
        return NULL;
    }
    /* Editors add a byte-order mark and a line end, which are no part of the secret. */
    char *secret = g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text;
    return arena_strdup(entry.reader->arena, g_strstrip(secret));
}

/* HTTP drops white space around a header's value, and no protocol carries a line break. */
static bool can_be_sent(const char *secret)
{
    size_t length = strlen(secret);
    return length > 0 && g_utf8_validate(secret, -1, NULL) && !text_has_control(secret) &&
           secret[0] != ' ' && secret[length - 1] != ' ';
}

static const char *read_secret(const struct config *config, struct section entry)
{
    bool in_file = section_has(entry, "secret_file");
    const char *key = in_file ? "secret_file" : "secret";
    if (in_file == section_has(entry, "secret"))
        section_fail(entry, key, "expected either secret or secret_file");

    const char *secret = in_file ? read_secret_file(entry) : section_text(entry, key);
    if (secret && !can_be_sent(secret))
        section_fail(entry, key, "expected one line of UTF-8 text, with no space at either end");
    for (size_t i = 0; secret && i < config->token_count; i++)
        if (g_strcmp0(secret, config->tokens[i].secret) == 0)
            section_fail(entry, key, "expected a secret of its own, but token %s has the same",
                         config->tokens[i].name);
    return secret;
}

/* Entries may share a name, so that a secret can be changed while keys go on replaying. */
static struct token read_token(const struct config *config, struct section entry)
{
    struct token token = {.name = section_name(entry, "name", AUTHOR_MAX)};
    section_require(entry, "name");
    token.secret = read_secret(config, entry);
    section_require(entry, "role");
    token.role = (enum role)section_choice(entry, "role", role_names, ROLE_READ);
    /* A variable that somebody forgot to set must not widen what a token may do. */
    for (const char *const *key = (const char *const[]){"match", "tenant", NULL}; *key; key++)
        if (section_is_left_out(entry, *key))
            section_fail(entry, *key, "expected its variable to be set");
    token.match = section_text(entry, "match");
    token.tenant = section_name(entry, "tenant", TENANT_MAX);
    if (token.tenant && !text_is_as_seen(token.tenant))
        section_fail(entry, "tenant", "expected a name " AS_SEEN);
    return token;
}

void read_tokens(struct config *config, struct section root)
{
    static const char *const keys[] = {"name",  "secret", "secret_file", "role",
                                       "match", "tenant", NULL};

    size_t count = 0;
    struct section *entries = section_children(root, "tokens", &count);
    config->tokens = arena_new(&config->arena, struct token, count);
    for (size_t i = 0; i < count; i++) {
        section_allow(entries[i], keys, NULL);
        if (section_is_left_out(entries[i], "secret") && !section_has(entries[i], "secret_file"))
            continue;
        config->tokens[config->token_count] = read_token(config, entries[i]);
        config->token_count++;
    }
}
