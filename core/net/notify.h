/* Telling the service manager how the server stands. */
#ifndef SEQ_NET_NOTIFY_H
#define SEQ_NET_NOTIFY_H

/* Sends a state such as "READY=1" to $NOTIFY_SOCKET, if that is set. */
void notify(const char *state);

#endif
