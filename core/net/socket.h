/* Listening sockets. */
#ifndef SEQ_NET_SOCKET_H
#define SEQ_NET_SOCKET_H

#include "config/model.h"

/* Returns a listening, non-blocking descriptor, or -1. */
int socket_listen(const struct frontend_config *config, struct seq_error *error);

/* Removes the file of a Unix socket; does nothing for other addresses. */
void socket_unlink(const struct frontend_config *config);

/* The address as bound, in the configuration's notation. Free it with g_free(). */
char *socket_name(int fd);

#endif
