#include "txn/database.h"

void database_init(struct database *database, const struct config *config, size_t backend)
{
    *database = (struct database){.config = config,
                                  .backend = backend,
                                  .has_routing = true,
                                  .gate = {.mutex = PTHREAD_MUTEX_INITIALIZER}};
    recent_rows_init(&database->recent);
}

void database_clear(struct database *database)
{
    recent_rows_clear(&database->recent);
}
