#include "base/fields.h"

#include "base/text.h"

void fields_add(GString *fields, const char *text)
{
    if (!text) {
        g_string_append_c(g_string_append_c(fields, '-'), '\n');
        return;
    }
    size_t length = strlen(text);
    size_t digits = 1;
    for (size_t rest = length; rest >= 10; rest /= 10)
        digits++;
    size_t start = fields->len;
    char *colon = g_string_set_size(fields, start + digits + length + 2)->str + start + digits;
    for (size_t rest = length, i = 1; i <= digits; i++, rest /= 10)
        *(colon - i) = (char)('0' + rest % 10);
    *colon = ':';
    *(char *)mempcpy(colon + 1, text, length) = '\n';
}

void fields_add_number(GString *fields, int64_t number)
{
    fields_add(fields, text_of_integer(number).text);
}

const char *fields_take(struct field_reader *reader)
{
    if (reader->is_malformed)
        return NULL;
    if (strncmp(reader->next, "-\n", 2) == 0) {
        reader->next += 2;
        return NULL;
    }
    char *colon = NULL;
    size_t length = strtoul(reader->next, &colon, 10);
    if (*colon != ':' || strnlen(colon + 1, length) < length || colon[1 + length] != '\n') {
        reader->is_malformed = true;
        return NULL;
    }
    reader->next = colon + length + 2;
    return arena_strndup(reader->arena, colon + 1, length);
}

int64_t fields_take_number(struct field_reader *reader)
{
    const char *text = fields_take(reader);
    int64_t number = 0;
    reader->is_malformed |= !text || !text_to_integer(text, &number);
    return number;
}
