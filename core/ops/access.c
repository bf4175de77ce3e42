#include "ops/access.h"

#include "base/error.h"

/* The time that this takes depends on the guess's length alone. A secret is never empty. */
static bool is_secret(const char *guess, const char *secret)
{
    size_t guess_length = strlen(guess);
    size_t secret_length = strlen(secret);
    volatile size_t difference = guess_length ^ secret_length;
    for (size_t i = 0; i < guess_length; i++)
        difference |= (unsigned char)(guess[i] ^ secret[i % secret_length]);
    return difference == 0;
}

enum seq_status access_check(const struct config *with_tokens, const char *credential,
                             unsigned roles, const char *act, const struct token **token,
                             struct seq_error *error)
{
    *token = NULL;
    if (with_tokens->token_count == 0)
        return SEQ_OK;
    for (size_t i = 0; credential && i < with_tokens->token_count; i++)
        if (is_secret(credential, with_tokens->tokens[i].secret))
            *token = &with_tokens->tokens[i];

    if (!*token) {
        error_set(error, "%s; send a token's secret, with Authorization: Bearer or AUTH",
                  credential ? "the token is unknown or revoked" : "a token is needed");
        return SEQ_UNAUTHORIZED;
    }
    if (!(roles & 1U << (*token)->role)) {
        error_set(error, "token %s has the role %s, which does not allow %s", (*token)->name,
                  role_names[(*token)->role], act);
        return SEQ_FORBIDDEN;
    }
    return SEQ_OK;
}
