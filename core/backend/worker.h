/* What a backend's own threads share. */
#ifndef SEQ_BACKEND_WORKER_H
#define SEQ_BACKEND_WORKER_H

#include "backend/backend.h"

/* The threads' main functions, whose argument is the backend. */
void *writer_main(void *backend);
void *reader_main(void *backend);

/* Passes answered jobs on: the cache's own to the cache, the others to the outlet. */
void backend_finish(struct backend *backend, struct jobs *jobs);

/* The same for jobs whose time is up. Each keeps the error of its last attempt, if it had one. */
void backend_expire(struct backend *backend, struct jobs *jobs);

/* Records the state of the writer's connection. A NULL problem means up. */
void backend_set_state(struct backend *backend, const char *problem);

/* Connects the lane. If that fails, so do the jobs in its queue. */
bool worker_connect(struct backend *backend, struct lane *lane);

/* Serves the lane's next group, if there is one. */
void worker_serve(struct backend *backend, struct lane *lane);

/* Tells the other backends that this one cannot be searched for strays just now. */
void survey_failed(struct backend *backend, struct stray_search *search, const char *problem);

#endif
