/* The two probes, and the metrics in Prometheus's text format. */
#include "http/request.h"
#include "http/response.h"
#include "http/routes.h"

static void respond_word(const struct exchange *exchange, const char *word)
{
    respond_reply(exchange, &(struct seq_reply){.value = {SEQ_TEXT, .text = word}});
}

void serve_health(const struct exchange *exchange)
{
    respond_word(exchange, "ok");
}

void serve_readiness(const struct exchange *exchange)
{
    g_autoptr(GPtrArray) pairs = request_pairs(exchange, NULL);
    if (!pairs)
        return;
    const char *backend = NULL;
    for (guint i = 0; i < pairs->len; i += 2) {
        const char *name = pairs->pdata[i];
        const char *value = pairs->pdata[i + 1];
        if (strcmp(name, "backend") != 0) {
            respond_error(exchange, SEQ_INVALID,
                          "%.64s is no parameter of /readyz, which takes backend", name);
            return;
        }
        backend = *value ? value : backend;
    }

    const struct seq_host *host = exchange->frontend->host;
    struct seq_error error = {""};
    enum seq_status status = host->ready(host, backend, &error);
    if (status == SEQ_OK)
        respond_word(exchange, *error.message ? error.message : "ok");
    else
        respond_error(exchange, status, "%s", error.message);
}

struct page {
    GString *text;
    const char *metric; /* the last one described */
};

static void add_sample(void *context, const struct seq_sample *sample)
{
    struct page *page = context;
    GString *text = page->text;
    if (g_strcmp0(page->metric, sample->metric) != 0)
        g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", sample->metric, sample->help,
                               sample->metric, sample->type);
    page->metric = sample->metric;

    g_string_append_printf(text, "%s%s{", sample->metric, sample->suffix);
    for (size_t i = 0; i < sample->label_count; i++) {
        g_string_append_printf(text, "%s%s=\"", i ? "," : "", sample->labels[i].name);
        for (const char *c = sample->labels[i].value; *c; c++) {
            if (*c == '"' || *c == '\\')
                g_string_append_c(text, '\\');
            g_string_append_c(text, *c);
        }
        g_string_append_c(text, '"');
    }
    g_string_append_printf(text, "} %.15g\n", sample->value);
}

void serve_metrics(const struct exchange *exchange)
{
    const struct seq_host *host = exchange->frontend->host;
    g_autoptr(GString) text = g_string_new(NULL);
    struct seq_error error;
    enum seq_status status = host->metrics(host, request_credential(exchange), add_sample,
                                           &(struct page){text, NULL}, &error);
    if (status != SEQ_OK) {
        respond_error(exchange, status, "%s", error.message);
        return;
    }
    evbuffer_add(response_body(exchange), text->str, text->len);
    respond(exchange, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8");
}
