/*
 * SeqApi: micro-seq's engine inside your own program, with no server.
 *
 * Every call blocks until its transaction is durable, or at most for the backend's time-out. Any
 * number of threads may share a handle; their draws share commits. A child forked while a handle
 * is open can neither use it nor open another: both fail with SEQ_INVALID. `error` may be NULL. On
 * failure the outputs are NULL.
 */
#ifndef MICRO_SEQ_SEQAPI_H
#define MICRO_SEQ_SEQAPI_H

#include <micro-seq/status.h>
#include <micro-seq/value.h>

#ifdef __cplusplus
extern "C" {
#endif

struct seq_api;

/*
 * Reads a configuration file, except for `frontends` and `tokens`. `caller`, up to 31 characters
 * or NULL, is recorded as the author of edits and ledger entries. A database that is down does not
 * fail this call.
 */
SEQ_EXPORT SEQ_MUST_CHECK enum seq_status seq_api_open(const char *config_path, const char *caller,
                                                       struct seq_api **api,
                                                       struct seq_error *error);

/* No other call on the handle may be running. Accepts NULL. */
SEQ_EXPORT void seq_api_close(struct seq_api *api);

/*
 * One code, which you free(). `length` and `seq_name` (or NULL) count only when the call creates
 * the sequence.
 */
SEQ_EXPORT SEQ_MUST_CHECK enum seq_status seq_next(struct seq_api *api, const char *prefix,
                                                   char **code, struct seq_error *error);
SEQ_EXPORT SEQ_MUST_CHECK enum seq_status seq_next_named(struct seq_api *api, const char *prefix,
                                                         const char *seq_name, char **code,
                                                         struct seq_error *error);
SEQ_EXPORT SEQ_MUST_CHECK enum seq_status seq_next_padded(struct seq_api *api, const char *prefix,
                                                          int length, const char *seq_name,
                                                          char **code, struct seq_error *error);

/*
 * `size` consecutive codes (one if it is negative) as an array that ends in NULL. A single free()
 * releases the array and its strings.
 */
SEQ_EXPORT SEQ_MUST_CHECK enum seq_status seq_generate(struct seq_api *api, const char *prefix,
                                                       int size, const char *seq_name,
                                                       char ***codes, struct seq_error *error);
SEQ_EXPORT SEQ_MUST_CHECK enum seq_status
seq_generate_padded(struct seq_api *api, const char *prefix, int size, int length,
                    const char *seq_name, char ***codes, struct seq_error *error);

/*
 * Runs any operation by name: "next", "generate", "preview", "page", "info", "create", "update",
 * "advance", "delete", "ledger", "void" and so on, with the parameters of the HTTP interface. The
 * result is yours until seq_result_free(), and may outlive the handle.
 */
SEQ_EXPORT SEQ_MUST_CHECK enum seq_status seq_api_call(struct seq_api *api, const char *operation,
                                                       const struct seq_param *params, size_t count,
                                                       struct seq_value **result,
                                                       struct seq_error *error);

/* Accepts NULL. */
SEQ_EXPORT void seq_result_free(struct seq_value *result);

/* The `error` word of the wire protocols, such as "would_repeat", or "ok". Static. */
SEQ_EXPORT const char *seq_status_name(enum seq_status status);

#ifdef __cplusplus
}
#endif

#endif
