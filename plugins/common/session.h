/*
 * A connection that carries commands. It runs them so that they take effect in order, sends the
 * replies in order, and stops reading from a client that is owed too much. Loop thread.
 */
#ifndef SEQ_COMMON_SESSION_H
#define SEQ_COMMON_SESSION_H

#include "common/replies.h"
#include "common/wire.h"
#include "common/words.h"

struct session;

struct protocol {
    scan_fn *scan;
    /* The writer's style for the reply to these words. */
    int (*style)(const struct session *session, const struct words *words);
    /* Gives exactly one reply; or returns false, having done nothing, to be called again later. */
    bool (*run)(struct session *session, struct words *words);
    struct writer writer;
};

struct session {
    struct wire wire; /* first, so that the two convert */
    struct replies replies;
    const struct seq_host *host;
    char *credential;
    unsigned mode; /* the protocol's own */
    bool closing;  /* no further command will run; the protocol may set this */

    /* Private to session.c and call.c. */
    struct seq_frontend *frontend;
    GList member;
    GList due;
    GList paced;
    size_t calls;
    struct request *fallback;    /* of the call under way; one block of memory */
    const struct slot *unqueued; /* of a call that later ones could pass; or NULL */
    bool exclusive;              /* the call under way is no draw */
    bool stalled;                /* on a command that has to wait */
    bool ended;                  /* the client has closed its side */
    bool finished;               /* so has the server */
    bool talks_on;               /* the client sent more after `closing` */
    struct event *timer;         /* to sign in; or once `closing`, to leave */
};

/* Sends its replies, and runs what waits, at the end of this turn of the loop. */
void session_make_due(struct session *session);

/* Replies with an error. Returns true, as `run` then should. */
bool session_refuse(struct session *session, int style, enum seq_status status, const char *format,
                    ...) G_GNUC_PRINTF(4, 5);

/* Where to append a reply of the protocol's own. Valid until the next call. */
static inline GString *session_reply(struct session *session)
{
    return replies_append(&session->replies);
}

/* A plugin's three slots. */
struct seq_frontend *sessions_start(const struct protocol *protocol, const struct seq_host *host,
                                    struct evconnlistener *listener);
bool sessions_drain(struct seq_frontend *frontend);
void sessions_stop(struct seq_frontend *frontend);

#endif
