/*
 * A run may have a billion numbers, so they are not tried one by one. The search fixes the
 * counter's digits from the left, and leaves a branch as soon as the other row can have printed
 * nothing in it. That needs digits in fixed places, so runs are kept short where there are others.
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
    struct date_field field;
    for (const char *spelt; (spelt = date_field_in(text, &field));) {
        char *digits = memset(arena_alloc(arena, field.shortest + 1), ANY_DIGIT, field.shortest);
        text = arena_concat(arena, arena_strndup(arena, text, (size_t)(spelt - text)), digits,
                            spelt + strlen(field.spelling), NULL);
    }
    return text;
}

struct code_form form_for_open_rows(struct arena *arena, struct code_form form)
{
    return (struct code_form){without_date_fields(arena, form.head),
                              without_date_fields(arena, form.tail), form.width, form.counter};
}

/* Fills in the check of a template whose counter ends at `tail`, or leaves it open. */
static void set_check(char *template, char *tail, const struct code_form *form,
                      bool counter_is_known)
{
    const struct check_digit *check = NULL;
    const char *spelt = code_find_check(form->tail, &check);
    if (!spelt)
        return;
    char *digits = tail + (spelt - form->tail);
    if (counter_is_known)
        check_digit_print(check, template, (size_t)(digits - template), digits);
    else
        memset(digits, ANY_DIGIT, check->digits);
}

char *code_run_template(struct arena *arena, const struct code_run *run)
{
    char *template = code_format(arena, &run->form, run->first);
    char *tail = template + strlen(run->form.head) + code_form_digits(&run->form, run->first);
    char *digit = tail;
    const struct counter *counter = run->first < run->last ? run->form.counter : NULL;
    for (size_t i = counter ? counter->length : 0; i-- > 0;)
        *--digit = (char)(counter->mask[i] == '#'   ? ANY_DIGIT
                          : counter->mask[i] == 'A' ? ANY_LETTER
                                                    : ANY_CHARACTER);
    for (int64_t low = run->first, high = run->last; !counter && low != high; low /= 10, high /= 10)
        *--digit = ANY_DIGIT;
    set_check(template, tail, &run->form, digit == tail);
    return template;
}

/* The least and the most that `length` characters of a template can read as. */
struct bounds {
    uint64_t min;
    uint64_t max;
};

static uint64_t with_digit(uint64_t number, int digit)
{
    return number > UINT64_MAX / 10 - 1 ? UINT64_MAX : number * 10 + (uint64_t)(digit - '0');
}

static bool read_bounds(const char *template, size_t length, struct bounds *bounds)
{
    *bounds = (struct bounds){0, 0};
    for (; length > 0; length--, template ++) {
        if (*template != ANY_DIGIT && !g_ascii_isdigit(*template))
            return false;
        bounds->min = with_digit(bounds->min, *template == ANY_DIGIT ? '0' : *template);
        bounds->max = with_digit(bounds->max, *template == ANY_DIGIT ? '9' : *template);
    }
    return true;
}

static bool text_fits(const char *template, const char *text)
{
    for (; *text; text++, template ++)
        if (*template != *text && !(*template == ANY_DIGIT && g_ascii_isdigit(*text)))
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
    /* One digit of a year, or a year of another era, says too little to compare with the others. */
    if (bounds.min != bounds.max || field->offset != 0 || field->max == 9)
        return true;
    unsigned before = date[field->part];
    date[field->part] = (unsigned)bounds.min + 1;
    return (before == 0 || before % 100 == date[field->part] % 100) && day_exists(date);
}

static bool check_fits(const struct check_digit *check, const char *template, size_t offset,
                       struct bounds bounds)
{
    if (memchr(template, ANY_DIGIT, offset))
        return true;
    uint64_t value = check->value(template, offset);
    return value >= bounds.min && value <= bounds.max;
}

/* False only if no code of the template was printed; exact for a template without ANY_DIGIT. */
static bool may_have_printed(const struct printed *printed, const char *template)
{
    const struct layout *layout = printed->layout;
    int64_t digits = (int64_t)strlen(template) - (int64_t)layout->fixed_length;
    struct code_run numbers = {{"", "", printed->width}, 1, printed->last};
    if (!code_run_narrow(&numbers, digits))
        return false;

    unsigned date[DATE_PARTS] = {0};
    size_t offset = 0;
    for (const struct part *part = layout->parts; part < layout->parts + layout->count; part++) {
        size_t length = part->kind == PART_COUNTER ? (size_t)digits : part->length;
        struct bounds bounds = {0, 0};
        if (part->kind == PART_TEXT ? !text_fits(template + offset, part->text)
                                    : !read_bounds(template + offset, length, &bounds))
            return false;
        if (part->kind == PART_COUNTER &&
            (bounds.min > (uint64_t)numbers.last || bounds.max < (uint64_t)numbers.first))
            return false;
        if ((part->date && !date_fits(part->date, bounds, date)) ||
            (part->check && !check_fits(part->check, template, offset, bounds)))
            return false;
        offset += length;
    }
    return true;
}

static bool counter_fits(const struct part *part, const char *text, size_t length,
                         const struct printed *printed)
{
    bool is_known = strcspn(text, WILDCARDS) >= length;
    if (part->counter) {
        int64_t number =
            is_known ? counter_read(part->counter, text, printed->layout->ignores_case) : 1;
        return number >= 1 && number <= printed->last;
    }
    struct code_run numbers = {{"", "", printed->width}, 1, printed->last};
    struct bounds bounds;
    return code_run_narrow(&numbers, (int64_t)length) &&
           (!read_bounds(text, length, &bounds) ||
            (bounds.min <= (uint64_t)numbers.last && bounds.max >= (uint64_t)numbers.first));
}

static bool field_fits(const struct part *part, const char *template, size_t start, size_t end,
                       const struct printed *printed)
{
    const char *text = template + start;
    if (part->kind == PART_COUNTER)
        return counter_fits(part, text, end - start, printed);
    if (part->date)
        return strcspn(text, WILDCARDS) < end - start ||
               date_field_read(part->date, text, end - start, printed->layout->ignores_case) >= 0;
    struct bounds bounds;
    return !part->check || strcspn(template, WILDCARDS) < end ||
           !read_bounds(text, end - start, &bounds) ||
           check_fits(part->check, template, start, bounds);
}

static bool split_fits(const struct layout *layout, const char *template, const size_t *ends,
                       void *printed)
{
    for (size_t i = 0, start = 0; i < layout->count; start = ends[i++])
        if (!field_fits(&layout->parts[i], template, start, ends[i], printed))
            return false;
    return true;
}

bool overlap_is_possible(const char *template, const struct printed *printed)
{
    return printed->last > 0 &&
           layout_split(printed->layout, template, false, split_fits, (void *)printed);
}

static int64_t try_each(const struct code_run *run, const struct printed *printed)
{
    int64_t space[64];
    struct arena arena = {0};
    bool is_possible =
        code_form_digits(&run->form, run->first) != code_form_digits(&run->form, run->last) ||
        overlap_is_possible(code_run_template(&arena, run), printed);
    int64_t found = 0;
    for (int64_t number = run->first - 1; is_possible && !found && number < run->last;) {
        arena_clear(&arena);
        arena = (struct arena){(char *)space, sizeof space, NULL};
        const char *code = code_format(&arena, &run->form, ++number);
        if (printed->layout->is_irregular || printed->layout->ignores_case
                ? overlap_is_possible(code, printed)
                : may_have_printed(printed, code))
            found = number;
    }
    arena_clear(&arena);
    return found;
}

struct search {
    struct code_run run; /* narrowed */
    const struct printed *printed;
    bool downwards;
    char *template;
    char *tail; /* where the counter ends in the template */
};

/* Searches the `span` numbers from `base`, which differ in their last `open` digits. */
static int64_t descend(const struct search *search, uint64_t base, uint64_t span, size_t open)
{
    if (base > (uint64_t)search->run.last || base + (span - 1) < (uint64_t)search->run.first)
        return 0;
    set_check(search->template, search->tail, &search->run.form, open == 0);
    if (!may_have_printed(search->printed, search->template))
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
    char *template = code_run_template(&arena, &run);
    struct search search = {run, printed, downwards, template,
                            template + strlen(run.form.head) + digits};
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
    if (overlap_is_slow(&run->form, printed->layout))
        return try_each(run, printed);
    int64_t found = 0;
    for (int64_t digits = code_digits(run->first, run->form.width);
         !found && digits <= code_digits(run->last, run->form.width); digits++)
        found = find(*run, digits, printed, false);
    return found;
}

int64_t overlap_last(const struct code_form *form, int64_t first, const struct printed *printed)
{
    if (overlap_is_slow(form, printed->layout))
        return first;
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

char *template_bound(const char *template, bool highest)
{
    char *bound = g_strdup(template);
    for (char *each = bound; (each = strpbrk(each, WILDCARDS));)
        *each =
            (char)(highest ? (*each == ANY_DIGIT ? '9' : 'Z') : (*each == ANY_LETTER ? 'A' : '0'));
    return bound;
}

void overlap_ask_template(const char *template, size_t offset, overlap_ask_fn *ask, void *context)
{
    g_autofree char *low = template_bound(template, false);
    g_autofree char *high = template_bound(template, true);
    if (text_stem_length(low) == strlen(low))
        return;
    overlap_ask_plain(low, low, ask, context);
    low[offset + 1] = '\0';
    ask(context, low, high);
}
