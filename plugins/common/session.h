/*
 * A connection that carries commands. It runs them so that they take effect in order, sends the
 * replies in order, and stops reading from a client that is owed too much. Loop thread.
 */
#ifndef SEQ_COMMON_SESSION_H
#define SEQ_COMMON_SESSION_H

#include "common/wire.h"
#include "common/words.h"

struct session;

/* A `style` is the protocol's own note on how to render one reply. */
struct protocol {
    scan_fn *scan;
    int (*style)(const struct session *session, const struct words *words);
    /* Gives exactly one reply; or returns false, having done nothing, to be called again later. */
    bool (*run)(struct session *session, struct words *words);
    void (*render)(GString *out, const struct seq_host *host, int style,
                   const struct seq_reply *reply);
};

struct session {
    struct wire wire; /* first, so that the two convert */
    const struct seq_host *host;
    char *credential;
    unsigned mode; /* the protocol's own */
    bool closing;  /* no further command will run; the protocol may set this */

    /* Private. */
    struct seq_frontend *frontend;
    GList member;
    GList due;
    GString *output;
    GQueue slots; /* the replies that are not in `output` yet */
    size_t owed;  /* their size, or an estimate */
    size_t calls;
    bool exclusive; /* the call under way is no draw */
    bool stalled;   /* on a command that has to wait */
    bool ended;     /* the client has closed its side */
    bool talks_on;  /* it sent more after `closing` */
    struct event *linger;
};

/* Returns as a protocol's `run`. */
bool session_submit(struct session *session, const struct seq_op *op,
                    const struct seq_param *params, size_t count, int style);

/* Where to append a reply of the protocol's own. Valid until the next call. */
GString *session_reply(struct session *session);

/* Replies with an error. Returns true, as `run` then should. */
bool session_refuse(struct session *session, int style, enum seq_status status, const char *format,
                    ...) G_GNUC_PRINTF(4, 5);

/* A plugin's three slots. */
struct seq_frontend *sessions_start(const struct protocol *protocol, const struct seq_host *host,
                                    struct evconnlistener *listener);
bool sessions_drain(struct seq_frontend *frontend);
void sessions_stop(struct seq_frontend *frontend);

#endif
