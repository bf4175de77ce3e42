#include "api/blocking.h"

#include "api/pack.h"

#include <semaphore.h>

struct waiter {
    sem_t answered;
    enum seq_status status;
    struct seq_value *result;
    struct seq_error *error;
};

static void deliver(void *context, struct jobs *jobs)
{
    service_answer(((const struct blocking *)context)->service, jobs);
}

void blocking_open(struct blocking *blocking, struct config *config, const char *caller,
                   enum open_mode mode)
{
    blocking->service = service_open(
        config, caller, (struct backend_commons){.mode = mode, .outlet = {deliver, blocking}});
}

void blocking_close(struct blocking *blocking)
{
    service_close(blocking->service);
}

static void receive(void *context, const struct seq_reply *reply)
{
    struct waiter *waiter = context;
    waiter->status = reply->status;
    if (reply->status == SEQ_OK)
        waiter->result = pack_value(&reply->value);
    else if (waiter->error)
        error_set(waiter->error, "%s", reply->message);
    sem_post(&waiter->answered);
}

enum seq_status blocking_call(struct blocking *blocking, const struct seq_op *op,
                              const struct seq_param *params, size_t count,
                              struct seq_value **result, struct seq_error *error)
{
    struct waiter waiter = {.error = error};
    sem_init(&waiter.answered, 0, 0);
    struct seq_call call = {
        .op = op, .params = params, .param_count = count, .done = receive, .context = &waiter};
    service_submit(blocking->service, &call, clock_now());
    service_wake(blocking->service);
    while (sem_wait(&waiter.answered) != 0)
        continue; /* a signal */
    sem_destroy(&waiter.answered);
    *result = waiter.result;
    return waiter.status;
}
