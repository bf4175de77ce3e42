/* TLS for the front ends. On the loop's thread. */
#ifndef SEQ_NET_TLS_H
#define SEQ_NET_TLS_H

#include "config/model.h"

#include <openssl/ssl.h>

/*
 * Loads the front end's certificate and key. `context` is NULL if it has none; else free it with
 * SSL_CTX_free(), which connections may outlive.
 */
SEQ_MUST_CHECK bool tls_load(const struct frontend_config *config, SSL_CTX **context,
                             struct seq_error *error);

#endif
