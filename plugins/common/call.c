#include "common/call.h"

static void on_reply(void *context, const struct seq_reply *reply);

static void on_queued(void *context)
{
    const struct slot *slot = context;
    struct session *session = slot->replies->owner;
    if (session->unqueued != slot)
        return;
    session->unqueued = NULL;
    if (session->stalled)
        session_make_due(session);
}

static size_t submit(struct session *session, const struct request *request, struct slot *slot)
{
    struct seq_call call = {.op = request->op,
                            .params = request->params,
                            .param_count = request->count,
                            .credential = session->credential,
                            .done = on_reply,
                            .context = slot,
                            .queued = on_queued,
                            .takes_codes = true};
    slot->shape = request->op->result;
    return session->host->submit(session->host, &call);
}

static void on_reply(void *context, const struct seq_reply *reply)
{
    struct slot *slot = context;
    struct session *session = slot->replies->owner;
    g_autofree struct request *fallback = g_steal_pointer(&session->fallback);
    if (fallback && reply->status == SEQ_FORBIDDEN) {
        submit(session, fallback, slot);
        return;
    }
    on_queued(slot);
    slot_fill(slot, reply);
    session->calls--;
    session_make_due(session);
}

static struct request *copy_request(const struct request *request)
{
    size_t size = sizeof *request + request->count * sizeof *request->params;
    for (size_t i = 0; i < request->count; i++)
        size += strlen(request->params[i].value) + 1;
    struct request *copy = g_malloc(size);
    struct seq_param *params = (struct seq_param *)(copy + 1);
    char *text = (char *)(params + request->count);
    for (size_t i = 0; i < request->count; i++) {
        params[i] = (struct seq_param){request->params[i].name, text};
        text = g_stpcpy(text, request->params[i].value) + 1;
    }
    *copy = (struct request){request->op, params, request->count};
    return copy;
}

bool call_submit(struct session *session, const struct request *request,
                 const struct request *fallback, int style)
{
    bool draws = request->op->flags & SEQ_OP_DRAWS;
    if (session->calls > 0 && (session->exclusive || session->unqueued || !draws))
        return false;
    session->exclusive = !draws;
    session->fallback = fallback ? copy_request(fallback) : NULL;

    struct slot *slot = replies_reserve(&session->replies, style);
    session->unqueued = slot;
    size_t calls = ++session->calls;
    size_t size = submit(session, request, slot);
    if (session->calls == calls) /* else it is answered, and the slot may be gone */
        session->replies.owed += slot->owed = size;
    return true;
}
