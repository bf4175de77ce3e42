/*
 * Carries work between the event loop and the backends, with as few wake-ups as can be: the
 * backends are woken once a loop turn, and the loop once a group.
 */
#ifndef SEQ_NET_RELAY_H
#define SEQ_NET_RELAY_H

#include "ops/service.h"

#include <event2/event.h>

struct relay {
    struct service *service; /* set by the owner, before the loop runs */
    struct event *end_of_turn;
    int64_t turn_began; /* when this turn of the loop submitted its first call, or 0 */

    struct event *doorbell;
    int doorbell_fd;
    pthread_mutex_t lock; /* guards the inbox */
    struct jobs inbox;
};

SEQ_MUST_CHECK bool relay_init(struct relay *relay, struct event_base *base,
                               struct seq_error *error);
void relay_clear(struct relay *relay);

/* For service_open(). */
struct outlet relay_outlet(struct relay *relay);

/* On the loop's thread, where the call is then answered too. */
size_t relay_submit(struct relay *relay, const struct seq_call *call);

#endif
