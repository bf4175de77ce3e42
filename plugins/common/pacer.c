#include "common/pacer.h"

enum {
    PIECES_A_TURN = 8 /* a millisecond or two */
};

/* By a timer, since an event made active would run before the loop looks at its sockets again. */
static void schedule(struct pacer *pacer)
{
    if (pacer->waiting.length > 0 && !evtimer_pending(pacer->next_turn, NULL))
        evtimer_add(pacer->next_turn, &(struct timeval){0});
}

static void on_turn(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *context)
{
    struct pacer *pacer = context;
    for (int i = 0; i < PIECES_A_TURN && pacer->waiting.length > 0; i++)
        pacer->make_piece(g_steal_pointer(&g_queue_pop_head_link(&pacer->waiting)->data));
    schedule(pacer);
}

void pacer_init(struct pacer *pacer, struct event_base *base, void (*make_piece)(void *owner))
{
    *pacer = (struct pacer){G_QUEUE_INIT, evtimer_new(base, on_turn, pacer), make_piece};
}

void pacer_clear(struct pacer *pacer)
{
    event_free(pacer->next_turn);
}

void pacer_add(struct pacer *pacer, GList *place, void *owner)
{
    if (place->data)
        return;
    place->data = owner;
    g_queue_push_tail_link(&pacer->waiting, place);
    schedule(pacer);
}

void pacer_remove(struct pacer *pacer, GList *place)
{
    if (g_steal_pointer(&place->data))
        g_queue_unlink(&pacer->waiting, place);
}
