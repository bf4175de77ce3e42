#include "engine/link.h"

#include "base/clock.h"

void link_init(struct link *link, const struct backend_config *config)
{
    *link = (struct link){.config = config, .driver = config->driver};
}

enum seq_outcome link_open(struct link *link)
{
    return link->driver->open(&link->config->settings, link->config->timeout / MILLISECOND,
                              &link->store, &link->error);
}

enum seq_outcome link_inspect(struct link *link)
{
    link->traits = (struct seq_traits){.size = sizeof link->traits};
    return link->driver->inspect(link->store, &link->traits, &link->error);
}

void link_close(struct link *link)
{
    if (link->store)
        link->driver->close(link->store);
    link->store = NULL;
}

enum seq_outcome link_rollback(struct link *link, enum seq_outcome outcome)
{
    struct seq_error second;
    struct seq_error *error = outcome == SEQ_DONE ? &link->error : &second;
    if (link->driver->rollback(link->store, error) == SEQ_DONE || outcome == SEQ_UNKNOWN)
        return outcome;
    return SEQ_LOST;
}
