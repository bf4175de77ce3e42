/*
 * The front-end plugin interface. A plugin translates a wire format to operations and back.
 *
 * Everything here runs on the event loop's thread, and nothing may block.
 */
#ifndef MICRO_SEQ_PLUGIN_H
#define MICRO_SEQ_PLUGIN_H

#include <micro-seq/module.h>
#include <micro-seq/operation.h>

#define SEQ_PLUGIN_ABI 2

struct bufferevent;
struct event_base;
struct evconnlistener;

/* A status as users see it. */
struct seq_status_info {
    const char *name;
    int code;
    int http_status;
};

/* Consecutive codes that are printed only as they are asked for. */
struct seq_codes;

/* Borrowed for the callback. */
struct seq_reply {
    enum seq_status status;
    const char *message; /* on failure */
    struct seq_value value;
    bool replayed; /* a key or a ticket has got its first answer again */
    /*
     * Only for a call that `takes_codes`, and then only if the list is long: the list's items,
     * while `value` has just its kind and count. They are the plugin's until the host's
     * `codes_free`.
     */
    struct seq_codes *codes;
};

/* Borrowed for `submit`. The core checks every name and value. */
struct seq_call {
    const struct seq_op *op;
    const struct seq_param *params;
    size_t param_count;
    const char *credential; /* a token's secret, or NULL */
    bool prefers_chinese;
    bool takes_codes; /* a long list of codes may come as the reply's `codes` */
    /* Runs exactly once, possibly before `submit` returns, and always before `stop`. */
    void (*done)(void *context, const struct seq_reply *reply);
    void *context;
    /*
     * A call may have to wait for its series to be read, while later ones pass it. This runs once
     * none can any more, mostly before `submit` returns; or never, if `done` comes first. It must
     * submit nothing. May be NULL.
     */
    void (*queued)(void *context);
};

/* One figure of a metric. Those of a metric come together. Only the labels are merely borrowed. */
struct seq_sample {
    const char *metric;
    const char *type; /* "counter", "gauge" or "histogram" */
    const char *help;
    const char *suffix; /* "", or a histogram's "_bucket", "_sum" or "_count" */
    const struct seq_param *labels;
    size_t label_count;
    double value;
};

typedef void seq_sample_fn(void *context, const struct seq_sample *sample);

/* The core's services. Each front end has a host of its own, which outlives it. */
struct seq_host {
    const char *version;
    struct event_base *base;
    const struct seq_op *const *ops; /* ends with NULL */
    bool tls;

    /* Returns roughly how many bytes the reply can take, for limiting what a client is owed. */
    size_t (*submit)(const struct seq_host *host, const struct seq_call *call);

    /* Returns NULL for a number beyond the last status. */
    const struct seq_status_info *(*describe)(enum seq_status status);

    /* Whether operations admit this credential. NULL passes only when there are no tokens. */
    bool (*admits)(const struct seq_host *host, const char *credential);

    /*
     * SEQ_OK if the backend answers, or any does for NULL; else why not, with a message. With
     * SEQ_OK the message is "held" while a backend is held, and is otherwise left as it was.
     */
    enum seq_status (*ready)(const struct seq_host *host, const char *backend,
                             struct seq_error *error);

    enum seq_status (*metrics)(const struct seq_host *host, const char *credential,
                               seq_sample_fn *emit, void *context, struct seq_error *error);

    /*
     * Makes the stream for a connection just accepted, with TLS where that is configured; `fd` may
     * be -1 and set later. Free it with bufferevent_free(). It counts against the front end's limit
     * until `stream_closed`.
     */
    struct bufferevent *(*stream_new)(const struct seq_host *host, int fd);
    /* Tells the peer that nothing more will be sent. The output must be empty. */
    void (*stream_finish)(const struct seq_host *host, struct bufferevent *stream);
    void (*stream_closed)(const struct seq_host *host);

    /* The next code, which lasts until the next call; NULL after the last. */
    const char *(*codes_next)(struct seq_codes *codes);
    /*
     * The bytes of them all. `first` lasts as a code does; the others differ only in digits and
     * ASCII letters.
     */
    size_t (*codes_measure)(struct seq_codes *codes, const char **first);
    void (*codes_free)(struct seq_codes *codes);

    /*
     * Tells the core that the plugin holds this many more bytes of unsent replies, or fewer. While
     * all front ends together hold too many, a call whose reply could be large is `busy`.
     */
    void (*count_unsent)(const struct seq_host *host, int64_t change);
};

struct seq_frontend;

struct seq_plugin {
    struct seq_module module;

    /*
     * Starts to serve. The listener is bound but has no callback yet. The plugin frees it in
     * `stop`; until then the core pauses and resumes it.
     */
    struct seq_frontend *(*start)(const struct seq_host *host, const struct seq_settings *settings,
                                  struct evconnlistener *listener);

    /* Takes no further request. Called until it returns true: every reply has been sent. */
    bool (*drain)(struct seq_frontend *frontend);

    /* Closes what is left and frees the front end. */
    void (*stop)(struct seq_frontend *frontend);
};

/* Define this in plugin-NAME.so. */
SEQ_EXPORT extern const struct seq_plugin seq_plugin;

#endif
