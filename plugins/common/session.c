#include "common/session.h"

#include "common/pacer.h"

#include <event2/listener.h>

enum {
    OWED_MAX = 1024 * 1024,
    SPARE_MAX = 32 * 1024, /* of a buffer that is worth keeping */
    SIGN_IN_SECONDS = 60,  /* enough to paste a token into telnet */
    LINGER_SECONDS = 2,
};

struct seq_frontend {
    const struct protocol *protocol;
    const struct seq_host *host;
    struct evconnlistener *listener;
    GQueue sessions;
    GQueue due; /* those with replies to send, at the end of this loop turn */
    struct event *end_of_turn;
    struct pacer pacer;
};

void session_make_due(struct session *session)
{
    struct seq_frontend *frontend = session->frontend;
    if (session->due.data)
        return;
    if (frontend->due.length == 0)
        event_active(frontend->end_of_turn, 0, 0);
    session->due.data = session;
    g_queue_push_tail_link(&frontend->due, &session->due);
}

bool session_refuse(struct session *session, int style, enum seq_status status, const char *format,
                    ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *raw = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *message = g_utf8_make_valid(raw, -1);
    session->replies.writer->reply(session_reply(session), session->host, style, NULL,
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
    const struct replies *replies = &session->replies;
    return replies_have_codes(replies) ||
           replies->owed + replies->output->len + wire_unsent(&session->wire) >= OWED_MAX;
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
        replies_count_appended(&session->replies);
        done += used;
    }
    g_string_erase(input, 0, session->closing ? -1 : (gssize)done);
    session->closing |= session->ended && input->len == 0;
}

/* The session itself stays until its calls are answered. */
static void hang_up(struct session *session)
{
    wire_close(&session->wire);
    g_clear_pointer(&session->timer, event_free);
    pacer_remove(&session->frontend->pacer, &session->paced);
    session_make_due(session);
}

static void hang_up_soon(struct session *session)
{
    evtimer_add(session->timer, &(struct timeval){.tv_sec = LINGER_SECONDS});
}

/* Without tokens it keeps looking, since a reload may add them. */
static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *context)
{
    struct session *session = context;
    bool stranger = !session->credential && !session->host->admits(session->host, NULL);
    if (session->finished || (stranger && session->closing)) {
        hang_up(session);
    } else if (stranger) {
        session_refuse(session, session->frontend->protocol->style(session, &(struct words){0}),
                       SEQ_UNAUTHORIZED, "no AUTH came within %d seconds", SIGN_IN_SECONDS);
        session->closing = true;
        session_make_due(session);
        hang_up_soon(session);
    } else if (!session->credential) {
        evtimer_add(session->timer, &(struct timeval){.tv_sec = SIGN_IN_SECONDS});
    }
}

/* Closing with input unread resets the connection, which can cost the client its last replies. */
static void finish(struct session *session)
{
    if (!session->finished) {
        session->finished = true;
        session->host->stream_finish(session->host, session->wire.stream);
        hang_up_soon(session);
    }
    if (session->ended)
        hang_up(session);
}

static bool send_replies(struct session *session)
{
    if (!wire_send(&session->wire, session->replies.output)) {
        hang_up(session);
        return false;
    }
    if (session->replies.output->allocated_len > SPARE_MAX) {
        g_string_free(session->replies.output, TRUE);
        session->replies.output = g_string_new(NULL);
    }
    return true;
}

static void advance(struct session *session)
{
    /* Sending first may make room for the commands that wait. */
    if (session->stalled && !send_replies(session))
        return;
    run_commands(session);
    bool had_replies = session->replies.output->len > 0;
    if (!send_replies(session))
        return;
    if (session->stalled && had_replies)
        session_make_due(session);

    wire_set_reading(&session->wire, !session->ended && !session->stalled);
    if (wire_unsent(&session->wire) > 0)
        return;
    if (replies_have_codes(&session->replies))
        pacer_add(&session->frontend->pacer, &session->paced, session);
    else if (session->closing && session->replies.slots.length == 0)
        finish(session);
}

static void make_piece(void *context)
{
    struct session *session = context;
    replies_write_piece(&session->replies);
    session_make_due(session);
}

static void free_session(struct session *session)
{
    g_queue_unlink(&session->frontend->sessions, &session->member);
    replies_clear(&session->replies);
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
    if (event != WIRE_READ || session->stalled || session->closing ||
        session->replies.output->len > 0)
        session_make_due(session);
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
                                .timer = evtimer_new(frontend->host->base, on_timer, session)};
    evtimer_add(session->timer, &(struct timeval){.tv_sec = SIGN_IN_SECONDS});
    replies_init(&session->replies, frontend->host, &frontend->protocol->writer, session);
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
    pacer_init(&frontend->pacer, host->base, make_piece);
    evconnlistener_set_cb(listener, on_accept, frontend);
    return frontend;
}

bool sessions_drain(struct seq_frontend *frontend)
{
    bool drained = true;
    for (GList *each = frontend->sessions.head; each; each = each->next) {
        struct session *session = each->data;
        if (!session->closing)
            session_make_due(session);
        session->talks_on |= session->stalled;
        session->closing = true;
        drained &= session->finished && !session->talks_on;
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
    pacer_clear(&frontend->pacer);
    evconnlistener_free(frontend->listener);
    g_free(frontend);
}
