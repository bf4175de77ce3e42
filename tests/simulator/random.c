/* Random things from a tiny alphabet, so that they often print alike. */
#include "round.h"

int random_below(struct round *round, int end)
{
    return g_rand_int_range(round->random, 0, end);
}

const char *tenant_word(int tenant)
{
    static const char *const words[TENANTS] = {"", "tenant=A", "tenant=A1"};
    return words[tenant];
}

int random_tenant(struct round *round)
{
    return ONE_IN(round, 3) ? random_below(round, TENANTS) : 0;
}

int random_server(struct round *round)
{
    return random_below(round, round->server_count);
}

const char *random_rules(struct round *round)
{
    static const char *const rules[] = {
        "",
        "",
        "rules: [{match: '*', cache: 3}]",
        "rules: [{match: 'A*', cache: 20}]",
        "rules: [{match: '*1', cache: 7}, {match: '*', ledger: true}]",
        "rules: [{match: '*', ledger: true}]",
    };
    return ANY_OF(round, rules);
}

int64_t random_counter(struct round *round)
{
    static const int64_t near[] = {3, 10, 11, 20, 100, 101, 111, 1001, 1101, 10001, 11001};
    return ANY_OF(round, near) - 1 - random_below(round, 3);
}

/* Half of them are the start of a code that has been printed. */
const char *random_prefix(struct round *round)
{
    static const char *const heads[] = {"A", "A", "1", "A-"};
    static const char *const ends[] = {"", "", "0", "1", "01", "10", "11", "00", "1101", "1101-"};
    if (round->codes->len == 0 || ONE_IN(round, 2)) {
        const char *head = ANY_OF(round, heads);
        return text("%s%s", head, ANY_OF(round, ends));
    }
    const char *code = round->codes->pdata[random_below(round, (int)round->codes->len)];
    return text("%.*s", 1 + random_below(round, MIN((int)strlen(code), 12)), code);
}

/* The date fields, in two halves that the counter may stand between, and a restart they allow. */
static const struct dating {
    const char *first, *second, *restart;
} datings[] = {
    {"", "", "never"},
    {"{yy}", "", "never"},
    {"{MM}", "{dd}", "never"},
    {"{yy}", "{MM}", "yearly"},
    {"{MM}", "{yy}", "yearly"},
    {"{yyyy}", "{MM}", "yearly"},
    {"{yy}{MM}", "{dd}", "monthly"},
    {"{yy}", "{DDD}", "yearly"},
    {"{yy}{Q}", "{MM}", "quarterly"},
    {"{yy}", "{Q}", "yearly"},
    {"{wyy}{ww}", "{dd}", "weekly"},
    {"{ww}", "", "never"},
};

static struct series new_series(struct round *round)
{
    static const char *const heads[] = {"A", "A", "A", "A1", "1", "", "A{v}", "{v}"};
    static const char *const joints[] = {"", "", "", "-", "1"};
    static const char *const checks[] = {"{check:luhn}", "{check:gs1}", "{check:mod97}"};
    const struct dating *dating = &ANY_OF(round, datings);
    struct series series = {.width = 1 + random_below(round, 4), .start = 1};
    series.restart = ONE_IN(round, 2) ? dating->restart : NULL;
    series.ledger = ONE_IN(round, 4);

    const char *parts[] = {dating->first, dating->second, ANY_OF(round, joints)};
    int counter_at = ONE_IN(round, 3) ? random_below(round, 3) : 3;
    g_autoptr(GString) pattern = g_string_new(ANY_OF(round, heads));
    for (int i = 0; i <= 3; i++) {
        if (i == counter_at)
            g_string_append_printf(pattern, "{n:%" PRId64 "}", series.width);
        g_string_append(pattern, i < 3 ? parts[i] : "");
    }
    if (ONE_IN(round, 4))
        g_string_append(pattern, ANY_OF(round, checks));
    if (ONE_IN(round, 5))
        series.start = random_counter(round) + 1;
    series.pattern = fake_intern(pattern->str);
    return series;
}

struct series random_series(struct round *round, const struct series *like)
{
    if (!like->pattern || ONE_IN(round, 2))
        return new_series(round);
    struct series series = *like;
    g_autoptr(GString) pattern = g_string_new(like->pattern);
    if (ONE_IN(round, 3)) {
        series.width = 1 + random_below(round, 4);
        strstr(pattern->str, "{n:")[3] = (char)('0' + series.width);
    } else if (ONE_IN(round, 3) && g_string_replace(pattern, "{yy}", "11", 0) > 0) {
        series.restart = "never";
    } else {
        series.restart = like->restart ? NULL : "never";
    }
    series.pattern = fake_intern(pattern->str);
    return series;
}

static struct draw new_draw(struct round *round, int tenant)
{
    static const int64_t sizes[] = {1, 1, 1, 1, 2, 3, 12, 0, 95};
    struct draw draw = {.tenant = tenant, .start = 1, .extras = ""};
    draw.server = random_server(round);
    draw.size = ANY_OF(round, sizes);
    return draw;
}

struct draw plain_draw(struct round *round, int tenant, const char *prefix)
{
    struct draw draw = new_draw(round, tenant);
    draw.target = text("%s prefix=%s", tenant_word(tenant), prefix);
    draw.form = model_form_of_row(prefix);
    draw.width = 4 + random_below(round, 3);
    draw.extras = text("length=%" PRId64, draw.width);
    return draw;
}

bool random_row(struct round *round, struct row *row)
{
    g_autoptr(GArray) rows = rows_read(round);
    if (rows->len > 0)
        *row = g_array_index(rows, struct row, random_below(round, (int)rows->len));
    return rows->len > 0;
}

struct receipt *random_receipt(struct round *round)
{
    int count = (int)round->receipts->len;
    int age = count > 0 ? random_below(round, MIN(count, 10)) : 0;
    return count > 0 ? &g_array_index(round->receipts, struct receipt, count - 1 - age) : NULL;
}

struct draw random_draw(struct round *round)
{
    static const char *const dates[] = {"2011-01-01", "2011-01-10", "2011-01-11", "2011-11-01",
                                        "2011-10-11", "2010-01-01", "2001-11-11"};
    static const char *const values[] = {"1", "11", "0", "10", "A"};
    int tenant = random_tenant(round);
    struct row row;
    if (ONE_IN(round, 4) && random_row(round, &row) && !strchr(row.prefix, '{'))
        return plain_draw(round, row.tenant, row.prefix);
    if (ONE_IN(round, 3))
        return plain_draw(round, tenant, random_prefix(round));

    int index = random_below(round, SERIES);
    bool is_stored = round->stored[tenant][index].pattern && ONE_IN(round, 2);
    const struct series *series =
        is_stored ? &round->stored[tenant][index] : &round->in_file[index];
    const char *day = ANY_OF(round, dates);
    const char *value = ANY_OF(round, values);
    GDate date = model_date(day);

    struct draw draw = new_draw(round, tenant);
    draw.target =
        text("%s series=%s%d date=%s %s", tenant_word(tenant), is_stored ? "stored" : "file", index,
             day, strstr(series->pattern, "{v}") ? text("vars.v=%s", value) : "");
    draw.series = series;
    draw.form = model_form(series->pattern, &date, value);
    draw.width = series->width;
    draw.start = series->start;
    draw.ledger = series->ledger;
    draw.may_be_stale = is_stored && draw.server != 0;
    return draw;
}
