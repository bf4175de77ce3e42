#include "base/thread.h"

#include <glib.h>
#include <signal.h>

void thread_start(pthread_t *thread, void *(*run)(void *context), void *context)
{
    sigset_t all;
    sigset_t former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    int failure = pthread_create(thread, NULL, run, context);
    if (failure)
        g_error("cannot start a thread: %s", g_strerror(failure));
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}
