/*
 * Shares the event loop among long replies. Each is made a piece at a time, in rotation, and only a
 * few pieces in one turn of the loop, so that other clients hardly wait. Loop thread.
 */
#ifndef SEQ_COMMON_PACER_H
#define SEQ_COMMON_PACER_H

#include <event2/event.h>
#include <glib.h>
#include <stdbool.h>

enum {
    PIECE_SIZE = 15 * 1024 /* with its last item, a piece still fits one write of libevent's */
};

struct pacer {
    GQueue waiting;
    struct event *next_turn;
    void (*make_piece)(void *owner);
};

/* The pacer must stay where it is. */
void pacer_init(struct pacer *pacer, struct event_base *base, void (*make_piece)(void *owner));
void pacer_clear(struct pacer *pacer);

/* Asks for one call of `make_piece`, unless that is asked already. `place` starts out zeroed. */
void pacer_add(struct pacer *pacer, GList *place, void *owner);
/* Takes that back, if it has not been served. */
void pacer_remove(struct pacer *pacer, GList *place);

#endif
