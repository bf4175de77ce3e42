/* What happens in a round: draws, and everything that might make them repeat a code. */
#include "judge.h"

static const char *write_config(const struct round *round)
{
    g_autoptr(GString) yaml = g_string_new(round->rules);
    g_string_append(yaml, "\nseries:");
    for (int i = 0; i < SERIES; i++) {
        const struct series *series = &round->in_file[i];
        g_string_append_printf(yaml, "\n- {name: file%d, pattern: '%s'", i, series->pattern);
        if (strstr(series->pattern, "{v}"))
            g_string_append(yaml, ", vars: {v: '*'}");
        if (series->restart)
            g_string_append_printf(yaml, ", restart: %s", series->restart);
        if (series->start > 1)
            g_string_append_printf(yaml, ", start: %" PRId64, series->start);
        g_string_append(yaml, "}");
    }
    return fake_intern(yaml->str);
}

static void open_servers(struct round *round)
{
    const char *yaml = write_config(round);
    g_string_append_printf(round->history, "both servers start with:\n%s\n", yaml);
    if (round->backend)
        yaml = text("%s\nbackends: [%s]", yaml, round->backend);
    for (int i = 0; i < SERVERS; i++) {
        struct seq_error error;
        round->servers[i] =
            open_config(round->folder, text("server%d", round->one_witness ? 0 : i), yaml, &error);
        if (!round->servers[i])
            verdict_guilty(round, error.message);
    }
}

static void close_servers(struct round *round)
{
    for (int i = 0; i < SERVERS; i++)
        g_clear_pointer(&round->servers[i], seq_api_close);
}

static void drop_backup(struct round *round)
{
    if (round->backup)
        fake_table_clear(round->backup);
    g_clear_pointer(&round->backup, g_free);
}

void round_open(struct round *round)
{
    round->folder = folder_new();
    round->seen = g_hash_table_new(NULL, NULL);
    round->codes = g_ptr_array_new();
    round->former_widths = g_array_new(FALSE, FALSE, sizeof(struct row));
    round->history = g_string_new(NULL);
    round->one_witness = ONE_IN(round, 2);
    round->rules = random_rules(round);
    for (int i = 0; i < SERIES; i++)
        round->in_file[i] = random_series(round, &round->in_file[MAX(i - 1, 0)]);
    open_servers(round);
}

void round_close(struct round *round)
{
    close_servers(round);
    drop_backup(round);
    fake_drop_all();
    folder_remove(round->folder);
    g_hash_table_unref(round->seen);
    g_ptr_array_unref(round->codes);
    g_array_unref(round->former_widths);
    g_string_free(round->history, TRUE);
}

static void draw_alone(struct round *round)
{
    struct draw draw = random_draw(round);
    try_draws(round, &draw, 1);
}

static void draw_together(struct round *round)
{
    struct draw draws[LARGEST_GROUP];
    int count = 2 + random_below(round, LARGEST_GROUP - 1);
    const char *prefix = random_prefix(round);
    for (int i = 0; i < count; i++)
        draws[i] = ONE_IN(round, 3) ? plain_draw(round, 0, prefix) : random_draw(round);
    try_draws(round, draws, count);
    round->tally->groups++;
}

/* Makes a row whose next codes run into one that has been printed. */
static void aim_at_a_code(struct round *round)
{
    if (round->codes->len == 0)
        return;
    const char *code = round->codes->pdata[random_below(round, (int)round->codes->len)];
    int length = (int)strlen(code);
    int digits = 1 + random_below(round, 5);
    guint64 number = 0;
    if (digits >= length || length > 16 ||
        !g_ascii_string_to_unsigned(code + length - digits, 10, 1, G_MAXINT, &number, NULL))
        return;
    int tenant = random_tenant(round);
    struct draw draw = plain_draw(round, tenant, text("%.*s", length - digits, code));
    int below = (int)number - 1 - random_below(round, 3);
    TELL(round, 0, text("create %s codeLength=%d sequence=%d", draw.target, digits, MAX(below, 0)),
         SEQ_DUPLICATE);
    try_draws(round, &draw, 1);
}

static void advance(struct round *round)
{
    struct draw draw = random_draw(round);
    TELL(round, 0, text("advance %s sequence=%" PRId64, draw.target, random_counter(round)),
         SEQ_OK);
    try_draws(round, &draw, 1);
}

static void change_a_width(struct round *round)
{
    struct draw draw = random_draw(round);
    int width = 1 + random_below(round, 6);
    AUTO_REPLY before = ask(round, 0, text("info %s", draw.target), SEQ_NOT_FOUND);
    if (!before.value)
        return;
    /* Beside a prefix that differs by trailing digits this needs force, which excuses a repeat. */
    AUTO_REPLY after = ask(round, 0,
                           text("update %s id=%s codeLength=%d", tenant_word(draw.tenant),
                                pick(before.value, "id"), width),
                           SEQ_WOULD_REPEAT);
    if (!after.value)
        return;
    struct row former = {draw.tenant, pick(after.value, "prefix"),
                         number_in(before.value, "codeLength"), number_in(after.value, "sequence")};
    g_array_append_val(round->former_widths, former);
    drop_backup(round); /* a witness knows former widths only roughly, and refuses more */
    round->tally->widths++;
}

static void reopen(struct round *round)
{
    close_servers(round);
    if (ONE_IN(round, 2))
        round->rules = random_rules(round);
    open_servers(round);
    round->tally->reopenings++;
}

static void edit_the_file(struct round *round)
{
    struct series *series = &round->in_file[random_below(round, SERIES)];
    *series = random_series(round, series);
    reopen(round);
    round->tally->edits++;
}

static void define(struct round *round)
{
    if (round->as_1_0)
        return;
    int tenant = random_tenant(round);
    int index = random_below(round, SERIES);
    struct series *series = &round->stored[tenant][index];
    const char *name = text("%s name=stored%d", tenant_word(tenant), index);
    AUTO_REPLY before = ask(round, 0, text("series_info %s", name), SEQ_NOT_FOUND);
    *series = random_series(round, series->pattern ? series : &round->in_file[index]);
    TELL(round, 0,
         text("define %s pattern=%s start=%" PRId64 " %s %s %s", name, series->pattern,
              series->start,
              series->restart ? text("restart=%s", series->restart) : "unset=restart",
              strstr(series->pattern, "{v}") ? "vars.v=*" : "",
              before.value ? text("version=%s", pick(before.value, "version")) : ""),
         SEQ_OK);
    drop_backup(round); /* nor stored series */
    round->tally->edits++;
}

/* With two witnesses, a restore would hold the backend for an operator. */
static void back_up_or_restore(struct round *round)
{
    if (round->as_1_0 || round->backend || !round->one_witness)
        return;
    TELL(round, 0, "increment connected", SEQ_OK);
    if (!round->backup) {
        round->backup = g_new(struct fake_table, 1);
        *round->backup = fake_copy(fake_named("main"));
        g_string_append(round->history, "a backup is made\n");
        return;
    }
    bool stops = ONE_IN(round, 2);
    if (stops)
        close_servers(round);
    fake_restore(fake_named("main"), round->backup);
    g_string_append(round->history, "the backup is restored\n");
    if (stops)
        open_servers(round);
    /* A write, so that the counters are raised before the judge next reads them. */
    TELL(round, 0, "advance restored sequence=1", SEQ_OK);
    round->tally->restores++;
}

void round_step(struct round *round)
{
    static const struct {
        int share; /* of 100 */
        void (*take)(struct round *round);
    } steps[] = {{36, draw_alone},   {14, draw_together}, {16, aim_at_a_code},
                 {10, advance},      {8, change_a_width}, {1, reopen},
                 {3, edit_the_file}, {5, define},         {7, back_up_or_restore}};
    size_t i = 0;
    for (int lot = random_below(round, 100); lot >= steps[i].share; i++)
        lot -= steps[i].share;
    steps[i].take(round);
}
