/*
 * The series `bills`, whose pattern and restart are edited on one server at a time. Nothing else
 * touches its rows, so this knows every code that it must give, which days are closed, and what its
 * audit must count.
 */
#include "round.h"

/* A period is the start of a day's text, such as "2011-01". These are its lengths. */
enum {
    NEVER = 0,
    YEARLY = 4,
    MONTHLY = 7,
    DAILY = 10
};

static const struct definition {
    const char *pattern;
    int64_t width;
    const char *restart;
    int period_length;
} definitions[] = {
    {"ZA-{v}-{yyyy}-{n:4}", 4, "yearly", YEARLY},
    {"ZB-{n:3}-{v}/{yy}", 3, "yearly", YEARLY},
    {"ZC-{v}-{yyyy}-{MM}-{n:4}", 4, "monthly", MONTHLY},
    {"ZC-{v}-{yyyy}-{MM}-{n:4}", 4, "yearly", YEARLY},
    {"ZD-{v}-{n:4}", 4, "never", NEVER},
    {"ZE-{v}-{yyyy}{MM}{dd}-{n:2}", 2, "daily", DAILY},
};

static const char *const days[] = {"2011-01-10", "2011-01-11", "2011-02-10", "2012-01-10"};
static const char *const values[] = {"x", "y"};

enum {
    DAYS = G_N_ELEMENTS(days),
    VALUES = G_N_ELEMENTS(values),
    MOST_ROWS = G_N_ELEMENTS(definitions) * DAYS * VALUES,
};

struct bill_row {
    const struct definition *definition;
    int value;
    unsigned period; /* these two are sets of `days` */
    unsigned drawn_for;
    int64_t reached;
    int64_t handed_out;
    bool may_be_closed; /* as a whole, and so for days of other periods too */
};

/* What one tenant has done with the series. */
struct book {
    const char *tenant;
    struct bill_row rows[MOST_ROWS];
    int row_count;
    unsigned closed[VALUES]; /* sets of `days` */
    bool was_restored;
};

struct bills {
    const struct definition *on_server[MOST_SERVERS];
    struct book book;
    int book_count;
};

/* What a command names. */
struct aim {
    int server;
    const struct definition *definition;
    int day;
    int value;
    bool is_for_all_values;
    unsigned period;
};

static void open_book(struct bills *bills)
{
    bills->book = (struct book){.tenant = text(OWN_TENANT "bills%d", bills->book_count++)};
}

void bills_open(struct round *round)
{
    round->bills = g_new0(struct bills, 1);
    const struct definition *first = &ANY_OF(round, definitions);
    for (int i = 0; i < MOST_SERVERS; i++)
        round->bills->on_server[i] = first;
    open_book(round->bills);
}

const char *bills_series(const struct round *round, int server)
{
    const struct definition *definition = round->bills->on_server[server];
    return text("\n- {name: bills, pattern: '%s', restart: %s, vars: {v: '*'}, ledger: true}",
                definition->pattern, definition->restart);
}

void bills_note_restore(struct round *round, bool is_repaired_exactly)
{
    if (is_repaired_exactly)
        round->bills->book.was_restored = true;
    else
        open_book(round->bills);
}

static struct aim random_aim(struct round *round)
{
    struct aim aim = {.server = random_server(round)};
    aim.definition = round->bills->on_server[aim.server];
    aim.day = random_below(round, DAYS);
    aim.value = ONE_IN(round, 4);
    for (int i = 0; i < DAYS; i++)
        if (strncmp(days[i], days[aim.day], (size_t)aim.definition->period_length) == 0)
            aim.period |= 1U << i;
    return aim;
}

static const char *words_for(const struct round *round, const struct aim *aim)
{
    return text("tenant=%s series=bills date=%s %s", round->bills->book.tenant, days[aim->day],
                aim->is_for_all_values ? "" : text("vars.v=%s", values[aim->value]));
}

static bool is_selected(const struct bill_row *row, const struct aim *aim)
{
    return (aim->is_for_all_values || row->value == aim->value) && (row->drawn_for & aim->period);
}

/* A new row counts as one only once it has drawn. */
static struct bill_row *row_for(struct book *book, const struct aim *aim)
{
    for (struct bill_row *row = book->rows; row < book->rows + book->row_count; row++)
        if (row->definition == aim->definition && row->value == aim->value &&
            row->period == aim->period)
            return row;
    book->rows[book->row_count] = (struct bill_row){aim->definition, aim->value, aim->period};
    return &book->rows[book->row_count++];
}

/* A yearly row counts as having printed its numbers in every month, even where it has not drawn. */
static bool has_claimed_codes(const struct bill_row *row, const struct aim *aim)
{
    return strcmp(row->definition->pattern, aim->definition->pattern) == 0 &&
           row->value == aim->value && (row->period & aim->period);
}

static int64_t number_to_follow(const struct book *book, const struct aim *aim)
{
    int64_t highest = 0;
    for (const struct bill_row *row = book->rows; row < book->rows + book->row_count; row++)
        if (is_selected(row, aim) || has_claimed_codes(row, aim))
            highest = MAX(highest, row->reached);
    return highest;
}

static const char *code_for(const struct aim *aim, int64_t number)
{
    GDate date = model_date(days[aim->day]);
    return model_print(model_form(aim->definition->pattern, &date, values[aim->value]),
                       aim->definition->width, number);
}

/* Returns whether it got codes. */
static bool draw(struct round *round, const struct aim *aim)
{
    struct book *book = &round->bills->book;
    struct bill_row *row = row_for(book, aim);
    int64_t first = number_to_follow(book, aim) + 1;
    int size = 1 + random_below(round, 3);
    bool is_closed = book->closed[aim->value] & 1U << aim->day;
    unsigned excused = is_closed || row->may_be_closed ? OR(SEQ_EXHAUSTED) : 0;
    const char *command =
        text("generate %s size=%d key=%u", words_for(round, aim), size, g_rand_int(round->random));
    AUTO_REPLY reply = insist(round, aim->server, command, excused, true);
    DEMAND(round, !is_closed || reply.status == SEQ_EXHAUSTED, "a closed period is open again");
    round->tally->closed_draws += is_closed;
    if (!reply.value)
        return false;

    for (int i = 0; i < size; i++) {
        const char *code = pick(reply.value, text("%d", i));
        DEMAND(round, code == code_for(aim, first + i), "%s was printed in place of %s", code,
               code_for(aim, first + i));
    }
    round->tally->carries += first - 1 > row->reached;
    row->reached = first + size - 1;
    row->handed_out += size;
    row->drawn_for |= 1U << aim->day;
    return true;
}

static void set_closed(struct round *round, const struct aim *aim, bool closed)
{
    struct book *book = &round->bills->book;
    const char *command =
        text("limit %s closed=%s", words_for(round, aim), closed ? "true" : "none");
    seq_result_free(insist(round, aim->server, command, 0, true).value);
    for (int value = 0; value < VALUES; value++)
        if (aim->is_for_all_values || aim->value == value)
            book->closed[value] =
                closed ? book->closed[value] | aim->period : book->closed[value] & ~aim->period;
    for (struct bill_row *row = book->rows; row < book->rows + book->row_count; row++)
        if (is_selected(row, aim) && (row->drawn_for & ~aim->period) == 0)
            row->may_be_closed = closed;
}

static void audit(struct round *round, const struct aim *aim)
{
    const struct book *book = &round->bills->book;
    int64_t rows = 0;
    int64_t handed_out = 0;
    for (const struct bill_row *row = book->rows; row < book->rows + book->row_count; row++) {
        rows += is_selected(row, aim);
        handed_out += is_selected(row, aim) ? row->handed_out : 0;
    }
    AUTO_REPLY reply = ask(round, aim->server, text("audit %s", words_for(round, aim)),
                           rows == 0 ? OR(SEQ_NOT_FOUND) : 0);
    const struct seq_value *found = reply.value;
    if (!found)
        return;
    DEMAND(round, pick(found, "sequences.#") == text("%" PRId64, rows),
           "the audit covers %s, but the series has used %" PRId64 " rows",
           pick(found, "sequences.*.prefix"), rows);
    /* A restore loses the entries of jumps too, so more numbers may be lost than were drawn. */
    int64_t counted = number_in(found, "open") + number_in(found, "lost");
    DEMAND(round, book->was_restored ? counted >= handed_out : counted == handed_out,
           "the audit counts %" PRId64 " of the series' %" PRId64 " codes", counted, handed_out);
    DEMAND(round, number_in(found, "intact"), "the series' ledger is not intact");
    DEMAND(round, number_in(found, "complete") || book->was_restored,
           "the series' audit is not complete");
    round->tally->wide_audits += rows > 1;
}

static void edit(struct round *round)
{
    const struct definition *definition = &ANY_OF(round, definitions);
    int only = ONE_IN(round, 2) ? random_server(round) : NO_SERVER;
    for (int i = 0; i < round->server_count; i++) {
        if (only != NO_SERVER && i != only)
            continue;
        stop_server(round, i);
        round->bills->on_server[i] = definition;
        start_server(round, i);
    }
}

static void act(struct round *round)
{
    struct aim aim = random_aim(round);
    int lot = random_below(round, 16);
    if (lot < 2) {
        aim.is_for_all_values = true;
        set_closed(round, &aim, lot == 0 && ONE_IN(round, 2));
    } else if (lot < 5) {
        aim.is_for_all_values = ONE_IN(round, 2);
        audit(round, &aim);
    } else if (draw(round, &aim) && ONE_IN(round, 12)) {
        set_closed(round, &aim, true);
    }
}

void step_bills(struct round *round)
{
    if (ONE_IN(round, 2))
        edit(round);
    for (int left = 2 + random_below(round, 5); left > 0; left--)
        act(round);
}
