#include "net/relay.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void deliver(void *context, struct jobs *jobs)
{
    struct relay *relay = context;
    pthread_mutex_lock(&relay->lock);
    bool rung = relay->inbox.first != NULL;
    jobs_append(&relay->inbox, jobs);
    pthread_mutex_unlock(&relay->lock);
    if (!rung)
        eventfd_write(relay->doorbell_fd, 1);
}

static void on_doorbell(evutil_socket_t fd, short events G_GNUC_UNUSED, void *context)
{
    struct relay *relay = context;
    struct jobs jobs = {0};
    eventfd_read(fd, &(eventfd_t){0});
    pthread_mutex_lock(&relay->lock);
    jobs_append(&jobs, &relay->inbox);
    pthread_mutex_unlock(&relay->lock);
    service_answer(relay->service, &jobs);
}

static void on_end_of_turn(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED,
                           void *context)
{
    struct relay *relay = context;
    relay->turn_began = 0;
    service_wake(relay->service);
}

bool relay_init(struct relay *relay, struct event_base *base, struct seq_error *error)
{
    int fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (fd < 0)
        return error_set(error, "cannot make an event descriptor: %s", g_strerror(errno));
    *relay = (struct relay){
        .end_of_turn = event_new(base, -1, 0, on_end_of_turn, relay),
        .doorbell = event_new(base, fd, EV_READ | EV_PERSIST, on_doorbell, relay),
        .doorbell_fd = fd,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    event_add(relay->doorbell, NULL);
    return true;
}

void relay_clear(struct relay *relay)
{
    if (!relay->doorbell)
        return;
    event_free(relay->end_of_turn);
    event_free(relay->doorbell);
    close(relay->doorbell_fd);
}

struct outlet relay_outlet(struct relay *relay)
{
    return (struct outlet){deliver, relay};
}

size_t relay_submit(struct relay *relay, const struct seq_call *call)
{
    if (relay->turn_began == 0) {
        relay->turn_began = clock_now();
        event_active(relay->end_of_turn, 0, 0);
    }
    return service_submit(relay->service, call, relay->turn_began);
}
