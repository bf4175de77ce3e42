#include "ops/field.h"

#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>

int field_find(const struct seq_field *const *fields, const char *name)
{
    for (int i = 0; fields[i]; i++)
        if (strcmp(fields[i]->name, name) == 0)
            return i;
    return -1;
}

static bool read_number(const struct field *field, const char *text, int64_t *number,
                        struct seq_error *error)
{
    const char *name = field->shape.name;
    int64_t value = 0;
    if (!text_to_integer(text, &value))
        return error_set(error, "%s must be a whole number of at most 64 bits, not \"%.40s\"", name,
                         text);
    if (value < field->min)
        return error_set(error, "%s must be at least %" PRId64, name, field->min);
    if (value > field->max)
        return error_set(error, "%s must be at most %" PRId64, name, field->max);
    *number = value;
    return true;
}

static bool is_time(const char *text, enum field_type type)
{
    static const char plain[] = "2026-08-30 10:00:00";
    if (type == FIELD_TIME && (strlen(text) != strlen(plain) || text[10] != ' ' || text[16] != ':'))
        return false;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, type == FIELD_TIME ? utc : NULL);
    return time != NULL;
}

static bool check_text(const struct field *field, const char *text, struct seq_error *error)
{
    const char *name = field->shape.name;
    if (field->type >= FIELD_FILLED && text_is_blank(text))
        return error_set(error, "%s must not be empty", name);
    if (field->type >= FIELD_PREFIX && text_has_control(text))
        return error_set(error, "%s must not hold a control character", name);
    if (field->type >= FIELD_TIME && !is_time(text, field->type))
        return error_set(error, "%s must be a time such as %s", name,
                         field->type == FIELD_TIME ? "2026-08-30 10:00:00"
                                                   : "2026-08-30T10:00:00Z");
    return !text_is_longer(text, (size_t)field->max) ||
           error_set(error, "%s must have at most %" PRId64 " characters", name, field->max);
}

bool field_read(const struct field *field, const char *text, void *owner, struct arena *arena,
                struct seq_error *error)
{
    void *member = (char *)owner + field->offset;
    bool scalar = field->type == FIELD_NUMBER || field->type == FIELD_FLAG;
    if (!text || (!*text && (scalar || field->type == FIELD_FILTER)))
        return true;
    if (!g_utf8_validate(text, -1, NULL))
        return error_set(error, "%s must be UTF-8 text without a NUL", field->shape.name);
    if (field->type == FIELD_FLAG)
        return text_to_flag(text, member) ||
               error_set(error, "%s must be true or false", field->shape.name);
    if (field->type == FIELD_NUMBER)
        return read_number(field, text, member, error);

    size_t length = strlen(text);
    if (field->type == FIELD_TRIMMED)
        text = text_trim(text, &length);
    const char *copy = arena_strndup(arena, text, length);
    *(const char **)member = copy;
    return check_text(field, copy, error);
}

struct seq_value value_of_text(const char *text, struct arena *arena)
{
    if (text && !g_utf8_validate(text, -1, NULL)) {
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        text = arena_strdup(arena, valid);
    }
    return (struct seq_value){.kind = text ? SEQ_TEXT : SEQ_NULL, .text = text};
}

static struct seq_value value_of(const struct field *field, const void *owner, struct arena *arena)
{
    const void *member = (const char *)owner + field->offset;
    switch (field->type) {
    case FIELD_OTHER:
        return field->show(owner, arena);
    case FIELD_FLAG:
        return (struct seq_value){.kind = SEQ_BOOLEAN, .number = *(const bool *)member};
    case FIELD_NUMBER:
        if (field->shape.nullable && *(const int64_t *)member == INT64_MIN)
            return (struct seq_value){.kind = SEQ_NULL};
        return (struct seq_value){.kind = SEQ_NUMBER, .number = *(const int64_t *)member};
    default:
        return value_of_text(*(const char *const *)member, arena);
    }
}

struct seq_value field_record(const struct seq_field *const *fields, const void *owner,
                              struct arena *arena)
{
    size_t count = 0;
    while (fields[count])
        count++;
    struct seq_value *members = arena_new(arena, struct seq_value, count);
    for (size_t i = 0; i < count; i++) {
        members[i] = value_of(field_of(fields[i]), owner, arena);
        members[i].name = fields[i]->name;
    }
    return (struct seq_value){.kind = SEQ_RECORD, .items = members, .count = count};
}
