#include "ops/metrics.h"

#include "base/clock.h"
#include "ops/access.h"

struct collector {
    seq_sample_fn *emit;
    void *context;
    struct seq_sample sample;
    struct seq_param labels[2];
};

static void begin(struct collector *collector, const char *metric, const char *type,
                  const char *help)
{
    collector->sample = (struct seq_sample){metric, type, help, "", collector->labels, 0, 0};
}

/* With the first label as it stands, and a second unless `name` is NULL. */
static void put(struct collector *collector, const char *name, const char *label, double value)
{
    collector->labels[1] = (struct seq_param){name, label};
    collector->sample.label_count = name ? 2 : 1;
    collector->sample.value = value;
    collector->emit(collector->context, &collector->sample);
}

static void put_histogram(struct collector *collector, const struct histogram *histogram,
                          const int64_t bounds[HISTOGRAM_BOUNDS], double unit)
{
    int64_t count = 0;
    collector->sample.suffix = "_bucket";
    for (size_t i = 0; i <= HISTOGRAM_BOUNDS; i++) {
        char bound[G_ASCII_DTOSTR_BUF_SIZE] = "+Inf";
        if (i < HISTOGRAM_BOUNDS)
            g_ascii_formatd(bound, sizeof bound, "%g", (double)bounds[i] / unit);
        count += histogram->counts[i];
        put(collector, "le", bound, (double)count);
    }
    collector->sample.suffix = "_sum";
    put(collector, NULL, NULL, (double)histogram->sum / unit);
    collector->sample.suffix = "_count";
    put(collector, NULL, NULL, (double)count);
}

static void collect_requests(struct collector *collector, const struct service *service)
{
    begin(collector, "micro_seq_requests_total", "counter", "Requests answered.");
    for (size_t op = 0; op < op_count(); op++) {
        collector->labels[0] = (struct seq_param){"operation", op_list()[op]->name};
        for (enum seq_status status = 0; status < (enum seq_status)STATUS_COUNT; status++)
            put(collector, "outcome", status_describe(status)->name,
                (double)service->figures[op].requests[status]);
    }
    begin(collector, "micro_seq_request_duration_seconds", "histogram",
          "Time from request to reply.");
    for (size_t op = 0; op < op_count(); op++) {
        collector->labels[0] = (struct seq_param){"operation", op_list()[op]->name};
        put_histogram(collector, &service->figures[op].durations, duration_bounds, SECOND);
    }
}

static void put_group_sizes(struct collector *collector, const struct backend_status *status)
{
    put_histogram(collector, status->group_sizes, group_size_bounds, 1);
}

static void put_retries(struct collector *collector, const struct backend_status *status)
{
    put(collector, NULL, NULL, (double)status->database->gate.retries);
}

static void put_queue_depth(struct collector *collector, const struct backend_status *status)
{
    put(collector, NULL, NULL, (double)status->waiting);
}

static void put_up(struct collector *collector, const struct backend_status *status)
{
    put(collector, NULL, NULL, status->up);
}

static void put_held(struct collector *collector, const struct backend_status *status)
{
    put(collector, NULL, NULL, status->database->is_held || status->database->is_foreign);
}

static void put_guard_events(struct collector *collector, const struct backend_status *status)
{
    static const char *const guards[GUARD_COUNT] = {"overlap", "went_back", "rerouted"};
    for (size_t i = 0; i < GUARD_COUNT; i++)
        put(collector, "guard", guards[i], (double)status->database->guard_events[i]);
}

static void put_near_ceiling(struct collector *collector, const struct backend_status *status)
{
    put(collector, NULL, NULL, (double)status->database->recent.near_ceiling);
}

static void put_undecided(struct collector *collector, const struct backend_status *status)
{
    put(collector, NULL, NULL, (double)status->database->undecided);
}

static void put_oldest_undecided(struct collector *collector, const struct backend_status *status)
{
    int64_t since = status->database->oldest_undecided;
    put(collector, NULL, NULL, since > 0 ? (double)MAX(g_get_real_time() - since, 0) / SECOND : 0);
}

static void collect_backends(struct collector *collector, const struct service *service)
{
    static const struct {
        const char *name;
        const char *type;
        const char *help;
        void (*put)(struct collector *collector, const struct backend_status *status);
    } metrics[] = {
        {"micro_seq_group_size", "histogram", "Requests in one transaction.", put_group_sizes},
        {"micro_seq_retries_total", "counter", "Transactions tried again.", put_retries},
        {"micro_seq_queue_depth", "gauge", "Requests that wait for the backend.", put_queue_depth},
        {"micro_seq_backend_up", "gauge", "1 while the backend takes writes.", put_up},
        {"micro_seq_backend_held", "gauge",
         "1 while draws are refused because the database may be behind.", put_held},
        {"micro_seq_guard_events_total", "counter", "Repeated codes prevented.", put_guard_events},
        {"micro_seq_sequences_near_ceiling", "gauge",
         "Recently used sequences at 90% or more of their limit.", put_near_ceiling},
        {"micro_seq_undecided_draws", "gauge",
         "Gapless draws whose callers' transactions are open.", put_undecided},
        {"micro_seq_oldest_undecided_seconds", "gauge", "The age of the oldest such draw, or 0.",
         put_oldest_undecided},
    };
    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++) {
        begin(collector, metrics[m].name, metrics[m].type, metrics[m].help);
        for (size_t i = 0; i < service->config->backend_count; i++) {
            collector->labels[0] = (struct seq_param){"backend", service->config->backends[i].name};
            struct backend_status status = backend_status(service->backends[i]);
            metrics[m].put(collector, &status);
        }
    }
}

static void put_unlabelled(struct collector *collector, double value)
{
    collector->sample.value = value;
    collector->emit(collector->context, &collector->sample);
}

static void collect_process(struct collector *collector, const struct service *service)
{
    bool is_down = false;
    for (size_t i = 0; i < service->config->backend_count; i++)
        is_down |= backend_status(service->backends[i]).database->witness_is_down;
    if (service->config->witness) {
        begin(collector, "micro_seq_witness_up", "gauge", "1 while the witness can be written.");
        put_unlabelled(collector, !is_down);
    }
    begin(collector, "micro_seq_log_lines_dropped_total", "counter",
          "Log lines that nobody read in time.");
    put_unlabelled(collector, (double)log_dropped());
}

enum seq_status metrics_collect(struct service *service, const char *credential,
                                seq_sample_fn *emit, void *context, struct seq_error *error)
{
    const struct token *token = NULL;
    enum seq_status status =
        access_check(service->with_tokens, credential, 1U << ROLE_READ | 1U << ROLE_ADMIN,
                     "metrics", &token, error);
    if (status == SEQ_OK && token && token->tenant) {
        error_set(error, "token %s acts only for its tenant, and metrics are of all", token->name);
        return SEQ_FORBIDDEN;
    }
    if (status == SEQ_OK) {
        struct collector collector = {.emit = emit, .context = context};
        collect_requests(&collector, service);
        collect_backends(&collector, service);
        collect_process(&collector, service);
    }
    return status;
}
