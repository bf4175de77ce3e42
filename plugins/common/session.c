#include "common/session.h"

#include <event2/event.h>
#include <event2/listener.h>

enum {
    OWED_MAX = 1024 * 1024,
    SPARE_MAX = 16 * 1024, /* of a buffer that is worth keeping */
};

struct seq_frontend {
    const struct protocol *protocol;
    const struct seq_host *host;
    struct evconnlistener *listener;
    GQueue sessions;
    GQueue due; /* those with replies to send, at the end of this loop turn */
    struct event *end_of_turn;
};

/* The place of one reply in the order. */
struct slot {
    GList link;
    struct session *session;
    int style;
    size_t owed;
    bool ready;
    GString *text; /* if it was ready before its turn */
};

static struct slot *add_slot(struct session *session, int style)
{
    struct slot *slot = g_new(struct slot, 1);
    *slot = (struct slot){.link = {.data = slot}, .session = session, .style = style};
    g_queue_push_tail_link(&session->slots, &slot->link);
    return slot;
}

static void release_ready_slots(struct session *session)
{
    for (struct slot *slot; (slot = g_queue_peek_head(&session->slots)) && slot->ready;) {
        g_queue_pop_head_link(&session->slots);
        session->owed -= slot->owed;
        if (slot->text) {
            g_string_append_len(session->output, slot->text->str, (gssize)slot->text->len);
            g_string_free(slot->text, TRUE);
        }
        g_free(slot);
    }
}

static void make_due(struct session *session)
{
    struct seq_frontend *frontend = session->frontend;
    if (session->due.data)
        return;
    if (frontend->due.length == 0)
        event_active(frontend->end_of_turn, 0, 0);
    session->due.data = session;
    g_queue_push_tail_link(&frontend->due, &session->due);
}

static void on_reply(void *context, const struct seq_reply *reply)
{
    struct slot *slot = context;
    struct session *session = slot->session;
    bool is_next = session->slots.head == &slot->link;
    if (session->wire.stream)
        session->frontend->protocol->render(is_next ? session->output
                                                    : (slot->text = g_string_new(NULL)),
                                            session->host, slot->style, reply);
    slot->ready = true;
    session->calls--;
    release_ready_slots(session);
    make_due(session);
}

bool session_submit(struct session *session, const struct seq_op *op,
                    const struct seq_param *params, size_t count, int style)
{
    bool draws = op->flags & SEQ_OP_DRAWS;
    if (session->calls > 0 && (session->exclusive || !draws))
        return false;
    session->exclusive = !draws;

    struct slot *slot = add_slot(session, style);
    size_t calls = ++session->calls;
    struct seq_call call = {sizeof call,         op,    params,   count,
                            session->credential, false, on_reply, slot};
    size_t size = session->host->submit(session->host, &call);
    if (session->calls == calls) /* else it is answered, and the slot may be gone */
        session->owed += slot->owed = size;
    return true;
}

GString *session_reply(struct session *session)
{
    if (session->slots.length == 0)
        return session->output;
    struct slot *slot = add_slot(session, 0);
    slot->ready = true;
    return slot->text = g_string_new(NULL);
}

/* Counts a reply that was ready at once, but waits behind others. */
static void count_early_reply(struct session *session)
{
    struct slot *slot = g_queue_peek_tail(&session->slots);
    if (slot && slot->text && slot->owed == 0)
        session->owed += slot->owed = slot->text->len + sizeof *slot;
}

bool session_refuse(struct session *session, int style, enum seq_status status, const char *format,
                    ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *raw = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *message = g_utf8_make_valid(raw, -1);
    session->frontend->protocol->render(session_reply(session), session->host, style,
                                        &(struct seq_reply){.status = status, .message = message});
    return true;
}

/* Returns the bytes used, or 0 if nothing more can be done now. */
static size_t run_command(struct session *session, const char *input, size_t length)
{
    const struct protocol *protocol = session->frontend->protocol;
    struct words words;
    size_t used = 0;
    enum scan scan = protocol->scan(input, length, &words, &used);
    if (scan == SCAN_DONE) {
        session->stalled = words.count > 0 && !protocol->run(session, &words);
        return session->stalled ? 0 : used;
    }
    if (scan == SCAN_MORE && !session->ended)
        return 0;

    /* What is left at the end might be a longer command, cut short. */
    if (scan != SCAN_FOREIGN)
        session_refuse(session, protocol->style(session, &words),
                       scan == SCAN_TOO_LARGE ? SEQ_TOO_LARGE : SEQ_INVALID, "%s",
                       scan == SCAN_MORE ? "the last command lacks its line end" : words.problem);
    session->closing = scan != SCAN_INVALID;
    return used;
}

static bool is_owed_too_much(const struct session *session)
{
    return session->owed + session->output->len + wire_unsent(&session->wire) >= OWED_MAX;
}

static void run_commands(struct session *session)
{
    GString *input = session->wire.input;
    size_t done = 0;
    session->stalled = false;
    while (done < input->len && !session->closing) {
        size_t used = 0;
        if ((session->stalled = is_owed_too_much(session)) ||
            (used = run_command(session, input->str + done, input->len - done)) == 0)
            break;
        count_early_reply(session);
        done += used;
    }
    g_string_erase(input, 0, session->closing ? -1 : (gssize)done);
    session->closing |= session->ended && input->len == 0;
}

/* The session itself stays until its calls are answered. */
static void hang_up(struct session *session)
{
    wire_close(&session->wire);
    g_clear_pointer(&session->linger, event_free);
    make_due(session);
}

static void on_linger_end(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED,
                          void *context)
{
    hang_up(context);
}

/* Closing with input unread resets the connection, which can cost the client its last replies. */
static void finish(struct session *session)
{
    static const struct timeval linger = {.tv_sec = 2};
    if (!session->linger) {
        session->host->stream_finish(session->host, session->wire.stream);
        session->linger = evtimer_new(session->host->base, on_linger_end, session);
        evtimer_add(session->linger, &linger);
    }
    if (session->ended)
        hang_up(session);
}

static bool send_replies(struct session *session)
{
    if (!wire_send(&session->wire, session->output)) {
        hang_up(session);
        return false;
    }
    if (session->output->allocated_len > SPARE_MAX) {
        g_string_free(session->output, TRUE);
        session->output = g_string_new(NULL);
    }
    return true;
}

static void advance(struct session *session)
{
    /* Sending first may make room for the commands that wait. */
    if (session->stalled && !send_replies(session))
        return;
    run_commands(session);
    bool had_replies = session->output->len > 0;
    if (!send_replies(session))
        return;
    if (session->stalled && had_replies)
        make_due(session);

    wire_set_reading(&session->wire, !session->ended && !session->stalled);
    if (session->closing && session->slots.length == 0 && wire_unsent(&session->wire) == 0)
        finish(session);
}

static void free_session(struct session *session)
{
    g_queue_unlink(&session->frontend->sessions, &session->member);
    g_string_free(session->output, TRUE);
    g_free(session->credential);
    g_free(session);
}

static void on_end_of_turn(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED,
                           void *context)
{
    struct seq_frontend *frontend = context;
    for (GList *link; (link = g_queue_pop_head_link(&frontend->due));) {
        struct session *session = g_steal_pointer(&link->data);
        if (session->wire.stream)
            advance(session);
        else if (session->calls == 0)
            free_session(session);
    }
}

static void on_wire(struct wire *wire, enum wire_event event)
{
    struct session *session = (struct session *)wire;
    session->ended |= event == WIRE_ENDED;
    session->talks_on |= event == WIRE_READ && session->closing;
    if (event == WIRE_BROKEN) {
        hang_up(session);
        return;
    }
    /* Replies wait for the end of the turn, so that the backends hear of every draw first. */
    run_commands(session);
    if (event != WIRE_READ || session->stalled || session->closing || session->output->len > 0)
        make_due(session);
}

static void on_accept(struct evconnlistener *listener G_GNUC_UNUSED, evutil_socket_t fd,
                      struct sockaddr *address G_GNUC_UNUSED, int length G_GNUC_UNUSED,
                      void *context)
{
    struct seq_frontend *frontend = context;
    struct session *session = g_new(struct session, 1);
    *session = (struct session){.host = frontend->host,
                                .frontend = frontend,
                                .member = {.data = session},
                                .output = g_string_new(NULL)};
    g_queue_push_tail_link(&frontend->sessions, &session->member);
    wire_open(&session->wire, frontend->host, fd, on_wire);
}

struct seq_frontend *sessions_start(const struct protocol *protocol, const struct seq_host *host,
                                    struct evconnlistener *listener)
{
    struct seq_frontend *frontend = g_new(struct seq_frontend, 1);
    *frontend = (struct seq_frontend){
        .protocol = protocol,
        .host = host,
        .listener = listener,
        .end_of_turn = event_new(host->base, -1, 0, on_end_of_turn, frontend),
    };
    evconnlistener_set_cb(listener, on_accept, frontend);
    return frontend;
}

bool sessions_drain(struct seq_frontend *frontend)
{
    bool drained = true;
    for (GList *each = frontend->sessions.head; each; each = each->next) {
        struct session *session = each->data;
        if (!session->closing)
            make_due(session);
        session->talks_on |= session->stalled;
        session->closing = true;
        drained &= session->linger && !session->talks_on;
    }
    return drained;
}

void sessions_stop(struct seq_frontend *frontend)
{
    for (GList *each = frontend->sessions.head; each; each = each->next)
        if (((struct session *)each->data)->wire.stream)
            hang_up(each->data);
    on_end_of_turn(-1, 0, frontend);
    event_free(frontend->end_of_turn);
    evconnlistener_free(frontend->listener);
    g_free(frontend);
}
