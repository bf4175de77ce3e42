/*
 * A run may have a billion numbers, so they are not tried one by one. The search fixes the
 * counter's digits from the left, and leaves a branch as soon as the other row can have printed
 * nothing in it.
 */
#include "code/overlap.h"

#include "base/text.h"

#include <string.h>

bool code_run_narrow(struct code_run *run, int64_t digits)
{
    int64_t width = MAX(run->form.width, 1);
    if (digits < width || (digits > width && digits > CODE_MAX_DIGITS))
        return false;
    if (digits > width)
        run->first = MAX(run->first, code_largest(digits - 1) + 1);
    run->last = MIN(run->last, code_largest(digits));
    return run->first <= run->last;
}

static const char *without_date_fields(struct arena *arena, const char *text)
{
    for (const char *spelt; (spelt = date_field_in(text));) {
        const struct date_field *field = date_field_at(spelt);
        char *digits = memset(arena_alloc(arena, field->digits + 1), ANY_DIGIT, field->digits);
        text = arena_concat(arena, arena_strndup(arena, text, (size_t)(spelt - text)), digits,
                            spelt + strlen(field->spelling), NULL);
    }
    return text;
}

struct code_form form_for_open_rows(struct arena *arena, struct code_form form)
{
    return (struct code_form){without_date_fields(arena, form.head),
                              without_date_fields(arena, form.tail), form.width};
}

/* Fills in the check of a mask whose counter ends at `tail`, or leaves it open. */
static void set_check(char *mask, char *tail, const struct code_form *form, bool counter_is_known)
{
    const struct check_digit *check = NULL;
    const char *spelt = code_find_check(form->tail, &check);
    if (!spelt)
        return;
    char *digits = tail + (spelt - form->tail);
    if (counter_is_known)
        check_digit_print(check, mask, (size_t)(digits - mask), digits);
    else
        memset(digits, ANY_DIGIT, check->digits);
}

char *code_run_mask(struct arena *arena, const struct code_run *run)
{
    char *mask = code_format(arena, &run->form, run->first);
    char *tail = mask + strlen(run->form.head) + code_digits(run->first, run->form.width);
    char *digit = tail;
    for (int64_t low = run->first, high = run->last; low != high; low /= 10, high /= 10)
        *--digit = ANY_DIGIT;
    set_check(mask, tail, &run->form, digit == tail);
    return mask;
}

/* The least and the most that `length` characters of a mask can read as. */
struct bounds {
    uint64_t min;
    uint64_t max;
};

static uint64_t with_digit(uint64_t number, int digit)
{
    return number > UINT64_MAX / 10 - 1 ? UINT64_MAX : number * 10 + (uint64_t)(digit - '0');
}

static bool read_bounds(const char *mask, size_t length, struct bounds *bounds)
{
    *bounds = (struct bounds){0, 0};
    for (; length > 0; length--, mask++) {
        if (*mask != ANY_DIGIT && !g_ascii_isdigit(*mask))
            return false;
        bounds->min = with_digit(bounds->min, *mask == ANY_DIGIT ? '0' : *mask);
        bounds->max = with_digit(bounds->max, *mask == ANY_DIGIT ? '9' : *mask);
    }
    return true;
}

static bool text_fits(const char *mask, const char *text)
{
    for (; *text; text++, mask++)
        if (*mask != *text && !(*mask == ANY_DIGIT && g_ascii_isdigit(*text)))
            return false;
    return true;
}

/* `date` holds each part that has been read so far, plus one. */
static bool day_exists(const unsigned date[DATE_PARTS])
{
    /* Leap years repeat after 400, so this suits a year of two digits or four, or one not known. */
    GDateYear year = (GDateYear)(2000 + (date[DATE_YEAR] ? date[DATE_YEAR] - 1 : 0));
    if (date[DATE_DAY_OF_YEAR] == 366 + 1 && !g_date_is_leap_year(year))
        return false;
    return !date[DATE_MONTH] || !date[DATE_DAY] ||
           g_date_valid_dmy((GDateDay)(date[DATE_DAY] - 1), (GDateMonth)(date[DATE_MONTH] - 1),
                            year);
}

static bool date_fits(const struct date_field *field, struct bounds bounds,
                      unsigned date[DATE_PARTS])
{
    if (bounds.min > (uint64_t)field->max || bounds.max < (uint64_t)field->min)
        return false;
    if (bounds.min != bounds.max)
        return true;
    unsigned before = date[field->part];
    date[field->part] = (unsigned)bounds.min + 1;
    return (before == 0 || before % 100 == date[field->part] % 100) && day_exists(date);
}

static bool check_fits(const struct check_digit *check, const char *mask, size_t offset,
                       struct bounds bounds)
{
    if (memchr(mask, ANY_DIGIT, offset))
        return true;
    uint64_t value = check->value(mask, offset);
    return value >= bounds.min && value <= bounds.max;
}

/* False only if no code of the mask was printed; exact for a mask without ANY_DIGIT. */
static bool may_have_printed(const struct printed *printed, const char *mask)
{
    const struct layout *layout = printed->layout;
    int64_t digits = (int64_t)strlen(mask) - (int64_t)layout->fixed_length;
    struct code_run numbers = {{"", "", printed->width}, 1, printed->last};
    if (!code_run_narrow(&numbers, digits))
        return false;

    unsigned date[DATE_PARTS] = {0};
    size_t offset = 0;
    for (const struct part *part = layout->parts; part < layout->parts + layout->count; part++) {
        size_t length = part->kind == PART_COUNTER ? (size_t)digits : part->length;
        struct bounds bounds = {0, 0};
        if (part->kind == PART_TEXT ? !text_fits(mask + offset, part->text)
                                    : !read_bounds(mask + offset, length, &bounds))
            return false;
        if (part->kind == PART_COUNTER &&
            (bounds.min > (uint64_t)numbers.last || bounds.max < (uint64_t)numbers.first))
            return false;
        if ((part->date && !date_fits(part->date, bounds, date)) ||
            (part->check && !check_fits(part->check, mask, offset, bounds)))
            return false;
        offset += length;
    }
    return true;
}

struct search {
    struct code_run run; /* narrowed */
    const struct printed *printed;
    bool downwards;
    char *mask;
    char *tail; /* where the counter ends in the mask */
};

/* Searches the `span` numbers from `base`, which differ in their last `open` digits. */
static int64_t descend(const struct search *search, uint64_t base, uint64_t span, size_t open)
{
    if (base > (uint64_t)search->run.last || base + (span - 1) < (uint64_t)search->run.first)
        return 0;
    set_check(search->mask, search->tail, &search->run.form, open == 0);
    if (!may_have_printed(search->printed, search->mask))
        return 0;
    if (open == 0)
        return (int64_t)base;

    int64_t found = 0;
    for (uint64_t i = 0; i < 10 && !found; i++) {
        uint64_t digit = search->downwards ? 9 - i : i;
        *(search->tail - open) = (char)('0' + digit);
        found = descend(search, base + digit * (span / 10), span / 10, open - 1);
    }
    *(search->tail - open) = ANY_DIGIT;
    return found;
}

/* Among the run's numbers that have this many digits. */
static int64_t find(struct code_run run, int64_t digits, const struct printed *printed,
                    bool downwards)
{
    if (!code_run_narrow(&run, digits))
        return 0;
    struct arena arena = {0};
    char *mask = code_run_mask(&arena, &run);
    struct search search = {run, printed, downwards, mask, mask + strlen(run.form.head) + digits};
    size_t open = 0;
    uint64_t span = 1;
    for (; (uint64_t)run.first / span != (uint64_t)run.last / span; span *= 10)
        open++;
    int64_t found = descend(&search, (uint64_t)run.first / span * span, span, open);
    arena_clear(&arena);
    return found;
}

int64_t overlap_first(const struct code_run *run, const struct printed *printed)
{
    int64_t found = 0;
    for (int64_t digits = code_digits(run->first, run->form.width);
         !found && digits <= code_digits(run->last, run->form.width); digits++)
        found = find(*run, digits, printed, false);
    return found;
}

int64_t overlap_last(const struct code_form *form, int64_t first, const struct printed *printed)
{
    return find((struct code_run){*form, first, INT64_MAX}, code_digits(first, form->width),
                printed, true);
}

/*
 * Such a prefix is a code without some trailing digits: a start of the first, or between the two.
 */
void overlap_ask_plain(const char *first, const char *last, overlap_ask_fn *ask, void *context)
{
    size_t stem = text_stem_length(first);
    size_t length = strlen(first);
    if (stem == length)
        return;
    if (strncmp(first, last, length - 1) != 0)
        ask(context, first, last);
    g_autofree char *start = g_strdup(first);
    while (length-- > MAX(stem, 1)) {
        start[length] = '\0';
        ask(context, start, NULL);
    }
}
