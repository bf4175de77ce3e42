#include "txn/database.h"

void database_init(struct database *database, const struct config *config, size_t backend)
{
    *database = (struct database){.config = config,
                                  .backend = backend,
                                  .awaited_lock = PTHREAD_MUTEX_INITIALIZER,
                                  .has_routing = true,
                                  .gate = {.mutex = PTHREAD_MUTEX_INITIALIZER}};
    recent_rows_init(&database->recent);
}

void database_clear(struct database *database)
{
    recent_rows_clear(&database->recent);
}

void database_set_awaited(struct database *database, const char *awaited)
{
    pthread_mutex_lock(&database->awaited_lock);
    g_strlcpy(database->awaited.message, awaited ? awaited : "", sizeof database->awaited.message);
    pthread_mutex_unlock(&database->awaited_lock);
}

struct seq_error database_awaited(struct database *database)
{
    pthread_mutex_lock(&database->awaited_lock);
    struct seq_error awaited = database->awaited;
    pthread_mutex_unlock(&database->awaited_lock);
    return awaited;
}
