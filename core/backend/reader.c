/* The thread that serves a backend's reads, and searches it for rows that belong elsewhere. */
#include "backend/worker.h"

#include "base/clock.h"

void survey_failed(struct backend *backend, struct stray_search *search, const char *problem)
{
    strays_report(backend->engine.strays, search, false);
    if (log_due(&backend->survey_log))
        log_write(LOG_WARN,
                  "backend %s cannot be asked whether the rules moved prefixes from it: %s",
                  backend->config->name, problem);
}

static bool search_all(struct lane *lane, struct stray_search *search)
{
    struct link *link = &lane->link;
    do {
        struct seq_row_filter filter = {
            .size = sizeof filter,
            .window = {.ascending = true, .after = search->last_id, .limit = PAGE_MAX}};
        search->seen = 0;
        lane_begin_work(lane, clock_now() + link->config->timeout);
        enum seq_outcome outcome = link->driver->rows_list(link->store, &filter, strays_consider,
                                                           search, NULL, &link->error);
        if (lane_end_work(lane, outcome) != SEQ_DONE || !link->store)
            return false;
    } while (search->seen == PAGE_MAX);
    return true;
}

static bool survey(struct backend *backend)
{
    struct lane *lane = &backend->reader;
    struct stray_search search = strays_search(backend->engine.strays, backend->engine.backend);
    bool complete =
        (lane->link.store || worker_connect(backend, lane)) && search_all(lane, &search);
    if (complete)
        strays_report(backend->engine.strays, &search, true);
    else
        survey_failed(backend, &search, lane->link.error.message);
    return complete;
}

void *reader_main(void *context)
{
    struct backend *backend = context;
    struct lane *lane = &backend->reader;
    int64_t next_survey = NEVER;
    while (lane_wait(lane, next_survey)) {
        if (atomic_exchange(&backend->reader_is_stale, false))
            link_close(&lane->link);
        if (atomic_exchange(&backend->survey_due, false) || clock_now() >= next_survey)
            next_survey = survey(backend) ? NEVER : clock_now() + SECOND;
        if (!lane_is_empty(lane) && (lane->link.store || worker_connect(backend, lane)))
            worker_serve(backend, lane);
    }
    return NULL;
}
