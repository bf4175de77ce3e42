/* Starting the core's own threads. */
#ifndef SEQ_BASE_THREAD_H
#define SEQ_BASE_THREAD_H

#include <pthread.h>

/* With every signal blocked: they are the program's, and SIGPIPE must not end it. */
void thread_start(pthread_t *thread, void *(*run)(void *context), void *context);

#endif
