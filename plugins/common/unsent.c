#include "common/unsent.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <glib.h>

static void on_output(struct evbuffer *output G_GNUC_UNUSED, const struct evbuffer_cb_info *change,
                      void *context)
{
    const struct seq_host *host = context;
    host->count_unsent(host, (int64_t)change->n_added - (int64_t)change->n_deleted);
}

void unsent_watch(const struct seq_host *host, struct bufferevent *stream)
{
    evbuffer_add_cb(bufferevent_get_output(stream), on_output, (void *)host);
}

void unsent_forget(const struct seq_host *host, struct bufferevent *stream)
{
    struct evbuffer *output = bufferevent_get_output(stream);
    evbuffer_remove_cb(output, on_output, (void *)host);
    host->count_unsent(host, -(int64_t)evbuffer_get_length(output));
}
