/* The `tokens` section. */
#include "base/text.h"
#include "config/sections.h"

const char *const role_names[] = {"read", "generate", "admin", NULL};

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

static const char *read_secret(const struct config *config, struct section entry, size_t index)
{
    bool in_file = section_has(entry, "secret_file");
    const char *key = in_file ? "secret_file" : "secret";
    if (in_file == section_has(entry, "secret"))
        section_fail(entry, key, "expected either secret or secret_file");

    const char *secret = in_file ? read_secret_file(entry) : section_text(entry, key);
    if (secret && !can_be_sent(secret))
        section_fail(entry, key, "expected one line of UTF-8 text, with no space at either end");
    for (size_t i = 0; secret && i < index; i++)
        if (g_strcmp0(secret, config->tokens[i].secret) == 0)
            section_fail(entry, key, "expected a secret of its own, but token %s has the same",
                         config->tokens[i].name);
    return secret;
}

void read_tokens(struct config *config, struct section root)
{
    static const char *const keys[] = {"name", "secret", "secret_file", "role", "match", NULL};

    struct section *entries = section_children(root, "tokens", &config->token_count);
    config->tokens = arena_new(&config->arena, struct token, config->token_count);
    for (size_t i = 0; i < config->token_count; i++) {
        struct token *token = &config->tokens[i];
        section_allow(entries[i], keys, NULL);
        token->name = read_name(entries, i, AUTHOR_MAX);
        token->secret = read_secret(config, entries[i], i);
        section_require(entries[i], "role");
        token->role = (enum role)section_choice(entries[i], "role", role_names, ROLE_READ);
        token->match = section_text(entries[i], "match");
    }
}
