#include "cli/jsonl.h"

#include "base/error.h"
#include "ops/records.h"

#include <jansson.h>

union any_record {
    struct row_record row;
    struct seq_key key;
    struct seq_entry entry;
};

static const struct type {
    const char *name;
    const struct seq_field *shape;
    const char *const *required;
} types[RECORD_TYPES] = {
    [RECORD_SEQUENCE] = {"sequence", &row_shape, (const char *const[]){"prefix", "sequence", NULL}},
    [RECORD_KEY] = {"key", &key_shape,
                    (const char *const[]){"prefix", "key", "scope", "head", "tail", "first", "size",
                                          "codeLength", "expires", NULL}},
    [RECORD_ENTRY] = {"entry", &entry_shape,
                      (const char *const[]){"kind", "prefix", "first", "last", "firstCode",
                                            "lastCode", "time", NULL}},
};

char *jsonl_format(const struct record *record, const char *backend)
{
    struct arena arena = {0};
    struct row_record row = {record->as.row, backend};
    struct seq_value value =
        field_record(types[record->type].shape->members,
                     record->type == RECORD_SEQUENCE ? (const void *)&row : &record->as, &arena);

    json_auto_t *object = json_pack("{ss}", "type", types[record->type].name);
    for (const struct seq_value *each = value.items; each < value.items + value.count; each++)
        json_object_set_new(object, each->name,
                            each->kind == SEQ_NUMBER ? json_integer(each->number)
                            : each->kind == SEQ_TEXT ? json_string(each->text)
                                                     : json_null());
    arena_clear(&arena);
    return json_dumps(object, JSON_COMPACT);
}

static bool read_member(const struct type *type, const char *name, const json_t *value,
                        union any_record *into, struct arena *arena, struct seq_error *error)
{
    int index = field_find(type->shape->members, name);
    if (index < 0)
        return error_set(error, "%s is no field of a %s", name, type->name);
    const struct field *field = field_of(type->shape->members[index]);
    const char *text = json_string_value(value);
    if (json_is_integer(value) && field->type == FIELD_NUMBER)
        text = arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (!text && !json_is_null(value))
        return error_set(error, "%s must be %s", name,
                         field->type == FIELD_NUMBER ? "a whole number" : "text in quotes");
    return field_read(field, text, into, arena, error);
}

static bool read_members(const struct type *type, json_t *object, union any_record *into,
                         struct arena *arena, struct seq_error *error)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value)
        if (strcmp(name, "type") != 0 && !read_member(type, name, value, into, arena, error))
            return false;

    static const char *const kinds[] = {"draw", "jump", "void", NULL};
    if (type == &types[RECORD_ENTRY] && into->entry.kind &&
        !g_strv_contains(kinds, into->entry.kind))
        return error_set(error, "kind must be draw, jump or void");

    for (const char *const *each = type->required; *each; each++) {
        value = json_object_get(object, *each);
        bool numeric =
            type->shape->members[field_find(type->shape->members, *each)]->kind == SEQ_NUMBER;
        if (!value || json_is_null(value) ||
            (numeric && json_is_string(value) && json_string_length(value) == 0))
            return error_set(error, "%s is missing", *each);
    }
    return true;
}

static bool check_numbers(const struct record *record, struct seq_error *error)
{
    const struct seq_entry *entry = &record->as.entry;
    const struct seq_key *key = &record->as.key;
    if (record->type == RECORD_ENTRY &&
        (entry->last < entry->first || (*entry->kind == 'v' && entry->last != entry->first)))
        return error_set(error, "last must not be below first, and must equal it in a void");
    if (record->type == RECORD_KEY && key->count - 1 > INT64_MAX - key->first)
        return error_set(error, "first and size go beyond the highest number");
    return true;
}

bool jsonl_parse(const char *line, size_t length, struct arena *arena, struct record *record,
                 struct seq_error *error)
{
    json_error_t problem;
    json_auto_t *object = json_loadb(line, length, JSON_REJECT_DUPLICATES, &problem);
    if (!json_is_object(object))
        return error_set(error, "expected one JSON object a line, in UTF-8%s%s", object ? "" : ": ",
                         object ? "" : problem.text);

    const char *name = json_string_value(json_object_get(object, "type"));
    for (record->type = 0; g_strcmp0(name, types[record->type].name) != 0;)
        if (++record->type == RECORD_TYPES)
            return error_set(error, "type must be sequence, key or entry");

    union any_record any;
    memset(&any, 0, sizeof any);
    if (record->type == RECORD_SEQUENCE)
        any.row.row.code_length = CODE_DEFAULT_WIDTH;
    if (!read_members(&types[record->type], object, &any, arena, error))
        return false;
    if (record->type == RECORD_SEQUENCE && !json_object_get(object, "seqName"))
        any.row.row.seq_name = any.row.row.prefix;
    memcpy(&record->as, &any, sizeof record->as);
    return check_numbers(record, error);
}
