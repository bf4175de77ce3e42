/* Who may do what. The one place where tokens are checked. */
#ifndef SEQ_OPS_ACCESS_H
#define SEQ_OPS_ACCESS_H

#include "config/model.h"

/*
 * Finds the credential's token and checks that its role is among the bits of `roles`. Without
 * tokens in the configuration everyone passes, and `token` is NULL.
 */
enum seq_status access_check(const struct config *with_tokens, const char *credential,
                             unsigned roles, const char *act, const struct token **token,
                             struct seq_error *error);

#endif
