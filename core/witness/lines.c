#include "witness/lines.h"

static bool has(struct lines lines, int64_t number)
{
    for (size_t i = 0; i < lines.count; i++)
        if (lines.numbers[i] == number)
            return true;
    return false;
}

void lines_add(struct arena *arena, struct lines *lines, int64_t number)
{
    if (has(*lines, number))
        return;
    int64_t *numbers = arena_new(arena, int64_t, lines->count + 1);
    for (size_t i = 0; i < lines->count; i++)
        numbers[i] = lines->numbers[i];
    numbers[lines->count++] = number;
    lines->numbers = numbers;
}

void lines_add_all(struct arena *arena, struct lines *lines, struct lines others, int64_t above)
{
    for (size_t i = 0; i < others.count; i++)
        if (others.numbers[i] > above)
            lines_add(arena, lines, others.numbers[i]);
}

bool lines_meet(struct lines one, struct lines other)
{
    for (size_t i = 0; i < one.count; i++)
        if (has(other, one.numbers[i]))
            return true;
    return false;
}

int64_t lines_oldest(struct lines lines)
{
    int64_t oldest = INT64_MAX;
    for (size_t i = 0; i < lines.count; i++)
        oldest = MIN(oldest, lines.numbers[i]);
    return oldest;
}

json_t *lines_to_json(struct lines lines)
{
    json_t *array = json_array();
    for (size_t i = 0; i < lines.count; i++)
        json_array_append_new(array, json_integer(lines.numbers[i]));
    return array;
}

struct lines lines_from_json(struct arena *arena, const json_t *array)
{
    struct lines lines = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        lines_add(arena, &lines, json_integer_value(json_array_get(array, i)));
    return lines;
}
