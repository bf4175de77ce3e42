#include "net/tls.h"

#include "base/error.h"

#include <openssl/err.h>

static bool fail(struct seq_error *error, const char *key, const char *path, const char *expected)
{
    unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return error_set(error, "tls %s %s: expected %s (%s)", key, path, expected,
                     reason ? reason : "it cannot be used");
}

static bool read_files(const struct frontend_config *config, SSL_CTX *context,
                       struct seq_error *error)
{
    /* An empty pass phrase, or OpenSSL would ask for one on the terminal. */
    SSL_CTX_set_default_passwd_cb_userdata(context, (void *)"");
    if (SSL_CTX_use_certificate_chain_file(context, config->certificate) != 1)
        return fail(error, "certificate", config->certificate, "a PEM certificate chain");
    if (SSL_CTX_use_PrivateKey_file(context, config->key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return fail(error, "key", config->key, "the certificate's PEM key, without a pass phrase");
    return true;
}

bool tls_load(const struct frontend_config *config, SSL_CTX **context, struct seq_error *error)
{
    *context = NULL;
    if (!config->certificate)
        return true;
    *context = SSL_CTX_new(TLS_server_method());
    if (!*context)
        return fail(error, "certificate", config->certificate, "OpenSSL to start");

    SSL_CTX_set_min_proto_version(*context, TLS1_2_VERSION);
    /* Our protocols mark their own ends, and many clients close without notice. */
    SSL_CTX_set_options(*context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(*context, SSL_MODE_RELEASE_BUFFERS);
    if (!read_files(config, *context, error))
        g_clear_pointer(context, SSL_CTX_free);
    return *context != NULL;
}
