/* Limits and stored series, which must stand after a restore if a witness knows them. */
#include "round.h"

/* Far above any counter, even one that has got several margins. */
#define LOWEST_MAX INT64_C(1000000000)

void step_limit(struct round *round)
{
    int index = random_below(round, LIMITED_ROWS);
    int server = random_server(round);
    struct limit *limit = &round->limits[index];
    bool closes = limit->max > 0 && ONE_IN(round, 2); /* only a row that exists can be closed */
    *limit = (struct limit){LOWEST_MAX + random_below(round, 1000), closes,
                            round->witness_of[server], round->backups};
    const char *command = text("limit prefix=%s%d- max=%" PRId64 " closed=%s", LIMITED_PREFIX,
                               index, limit->max, closes ? "true" : "false");
    seq_result_free(insist(round, server, command, 0, true).value);
}

void doubt_limits_of(struct round *round, int witness)
{
    for (struct limit *limit = round->limits; limit < round->limits + LIMITED_ROWS; limit++)
        if (limit->witness == witness && limit->backups == round->backups)
            limit->max = 0;
}

static void demand_limit(struct round *round, int index)
{
    const struct limit *limit = &round->limits[index];
    const char *prefix = text("%s%d-", LIMITED_PREFIX, index);
    AUTO_REPLY info = ask(round, random_server(round), text("info prefix=%s", prefix), 0);
    DEMAND(round,
           number_in(info.value, "max") == limit->max &&
               number_in(info.value, "closed") == limit->closed,
           "the restore has undone the limits of %s", prefix);
    round->tally->limits_kept += limit->backups == round->backups;
}

static void demand_series(struct round *round, int tenant, int index)
{
    AUTO_REPLY info =
        ask(round, 0, text("series_info %s name=stored%d", tenant_word(tenant), index), 0);
    DEMAND(round, pick(info.value, "pattern") == round->stored[tenant][index].pattern,
           "the restore has undone the series stored%d", index);
}

void demand_limits_and_series(struct round *round)
{
    for (int i = 0; i < LIMITED_ROWS; i++)
        if (round->limits[i].max > 0)
            demand_limit(round, i);
    for (int tenant = 0; tenant < TENANTS; tenant++)
        for (int i = 0; i < SERIES; i++)
            if (round->stored[tenant][i].pattern)
                demand_series(round, tenant, i);
}
