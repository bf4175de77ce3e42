#include "cli/jsonl.h"

#include "base/error.h"
#include "base/scope.h"
#include "base/text.h"
#include "cli/print.h"
#include "ops/records.h"
#include "sequence/keys.h"
#include "series/closures.h"
#include "series/uses.h"
#include "txn/details.h"
#include "txn/entry.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A key that never expires has the end of the year 9999, which any JSON tool can hold exactly. */
#define EXPORTED_FOREVER INT64_C(253402300799)

union any_view {
    struct row_view row;
    struct key_view key;
    struct entry_view entry;
};

/* Those without a shape hold the JSON that is stored, under a prefix or a name. */
static const struct type {
    const char *name;
    const struct record_shape *shape;
    const char *const *required;
} types[RECORD_TYPES] = {
    [RECORD_SEQUENCE] = {"sequence", &stored_row_shape, NAMES("prefix", "sequence")},
    [RECORD_KEY] = {"key", &key_shape,
                    NAMES("prefix", "key", "scope", "head", "tail", "first", "size", "codeLength",
                          "expires")},
    [RECORD_ENTRY] = {"entry", &stored_entry_shape,
                      NAMES("kind", "prefix", "first", "last", "firstCode", "lastCode", "time")},
    [RECORD_DETAILS] = {"details", NULL, NAMES("prefix")},
    [RECORD_SERIES] = {"series", NULL, NAMES("name")},
    [RECORD_USE] = {"use", NULL, NAMES("prefix")},
    [RECORD_CLOSURES] = {"closures", NULL, NAMES("name")},
};

static union any_view view_of(struct arena *arena, const struct record *record, const char *backend)
{
    const char *prefix = unscoped(record_prefix(record));
    const char *tenant = scope_tenant(arena, record_prefix(record));
    union any_view view;
    if (record->type == RECORD_SEQUENCE) {
        view.row = (struct row_view){.row = record->as.row, .backend = backend, .tenant = tenant};
        view.row.row.prefix = prefix;
    } else if (record->type == RECORD_KEY) {
        char *scope = arena_strdup(arena, record->as.key.scope);
        scope_hide(scope);
        view.key = (struct key_view){record->as.key, tenant};
        view.key.key.prefix = prefix;
        view.key.key.scope = scope;
        view.key.key.expires = MIN(record->as.key.expires, EXPORTED_FOREVER);
    } else {
        view.entry = (struct entry_view){.entry = record->as.entry, .tenant = tenant};
        view.entry.entry.prefix = prefix;
    }
    return view;
}

static void add_stored(struct arena *arena, const struct record *record, json_t *object)
{
    const struct seq_meta *meta = &record->as.meta;
    const char *name = unscoped(meta->name);
    json_object_update_new(object, json_pack("{ss ss?}", types[record->type].required[0],
                                             unscoped(record_prefix(record)), "tenant",
                                             scope_tenant(arena, meta->name)));
    if (record->type == RECORD_SERIES)
        json_object_set_new(object, "version", json_integer(meta->version));
    else if (record->type == RECORD_USE)
        json_object_set_new(object, "series", json_stringn(name, strcspn(name, "\n")));
    if (record->type == RECORD_CLOSURES)
        json_object_set_new(object, "periods", json_loads(meta->value, 0, NULL));
    else
        json_object_update_new(object, json_object_from(meta->value));
    /* These are true only of this database. */
    json_object_del(object, "cached");
    json_object_del(object, "epoch");
}

char *jsonl_format(const struct record *record, const char *backend)
{
    const struct type *type = &types[record->type];
    struct arena arena = {0};
    json_auto_t *object = json_pack("{ss}", "type", type->name);
    if (type->shape) {
        union any_view view = view_of(&arena, record, backend);
        struct seq_value value = field_record(type->shape->shape.members, &view, &arena);
        json_object_update_new(object, print_as_json(&value));
    } else {
        add_stored(&arena, record, object);
    }
    arena_clear(&arena);
    return json_dumps(object, JSON_COMPACT);
}

/* Spreadsheets and scripts write 4711 as 4711.0. Returns NULL for anything but a number. */
static const char *number_text(struct arena *arena, const json_t *value)
{
    const double exact_below = 9007199254740992.0;
    double real = json_real_value(value);
    if (json_is_integer(value))
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return arena_printf(arena, ABS(real) < exact_below ? "%.17g" : "%e", real);
    const char *text = json_string_value(value);
    return text && g_str_has_suffix(text, ".0") ? arena_strndup(arena, text, strlen(text) - 2)
                                                : text;
}

static bool read_member(const struct type *type, const char *name, const json_t *value,
                        union any_view *into, struct arena *arena, struct seq_error *error)
{
    const struct seq_field *const *members = type->shape->shape.members;
    int index = field_find(members, name);
    if (index < 0)
        return error_set(error, "%s is no field of a %s", name, type->name);
    const struct field *field = field_of(members[index]);
    bool numeric = field->type == FIELD_NUMBER;
    const char *text = numeric ? number_text(arena, value) : json_string_value(value);
    if (!text && !json_is_null(value))
        return error_set(error, "%s must be %s", name,
                         numeric ? "a whole number" : "text in quotes");
    if (text && !*text && numeric && g_strv_contains(type->required, name))
        return error_set(error, "%s is missing", name);
    return field_read(field, text, into, arena, error);
}

static bool check_entry(const struct seq_entry *entry, struct seq_error *error)
{
    bool has_no_numbers = entry_is(entry, "limit") || entry_is(entry, "seal");
    if (!g_strv_contains(entry_kinds, entry->kind))
        return error_set(error, "kind must be " ENTRY_KINDS);
    if (has_no_numbers ? entry->first != 0 || entry->last != 0 : entry->first < 1)
        return error_set(error,
                         "first must be at least 1; or in a limit or a seal 0, and last too");
    if (entry->last < entry->first)
        return error_set(error, "last must not be below first");
    if (!has_no_numbers &&
        (!text_is_name(entry->first_code, SIZE_MAX) || !text_is_name(entry->last_code, SIZE_MAX)))
        return error_set(error, "firstCode and lastCode must be printable text");
    if (entry->date && !clock_parse_day(entry->date, &(GDate){0}))
        return error_set(error, "date must be a day such as 2026-12-31");
    return !entry->hash || entry_hash_is_well_formed(entry->hash) ||
           error_set(error, "hash must be 64 hexadecimal digits");
}

static bool take_view(struct arena *arena, const json_t *object, const union any_view *view,
                      struct record *record, struct seq_error *error)
{
    const char *scope =
        scope_of_tenant(arena, json_string_value(json_object_get(object, "tenant")));
    if (record->type == RECORD_SEQUENCE) {
        struct seq_row *row = &record->as.row;
        *row = view->row.row;
        row->seq_name = json_object_get(object, "seqName") ? row->seq_name : row->prefix;
        row->prefix = scope_add(arena, scope, row->prefix);
        record->is_typed = row->id == 0;
        record->has_width = row->code_length > 0;
        row->code_length = record->has_width ? row->code_length : CODE_DEFAULT_WIDTH;
        return true;
    }
    if (record->type == RECORD_ENTRY) {
        record->as.entry = view->entry.entry;
        record->as.entry.prefix = scope_add(arena, scope, view->entry.entry.prefix);
        return check_entry(&record->as.entry, error);
    }
    struct seq_key *key = &record->as.key;
    *key = view->key.key;
    if (key->scope && strstr(key->scope, SCOPE_MARK))
        return error_set(error, "scope must hold no control character but tabs");
    key->prefix = scope_add(arena, scope, key->prefix);
    key->scope = keys_stored_scope(arena, scope, key->scope);
    return key->count - 1 <= INT64_MAX - key->first ||
           error_set(error, "first and size go beyond the highest number");
}

static bool read_shaped(struct arena *arena, json_t *object, struct record *record,
                        struct seq_error *error)
{
    union any_view view;
    memset(&view, 0, sizeof view);
    if (record->type == RECORD_KEY &&
        json_number_value(json_object_get(object, "expires")) >= (double)EXPORTED_FOREVER)
        json_object_set_new(object, "expires", json_integer(SEQ_KEY_FOREVER));
    else if (record->type == RECORD_ENTRY)
        view.entry.entry = (struct seq_entry){.open = ABSENT};

    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value)
        if (!read_member(&types[record->type], name, value, &view, arena, error))
            return false;
    for (const char *const *each = types[record->type].required; *each; each++)
        if (!json_object_get(object, *each) || json_is_null(json_object_get(object, *each)))
            return error_set(error, "%s is missing", *each);
    return take_view(arena, object, &view, record, error);
}

static bool take_name(struct arena *arena, json_t *object, const char *member, bool required,
                      const char **name, struct seq_error *error)
{
    const json_t *value = json_object_get(object, member);
    bool good = json_is_string(value) ? text_is_name(json_string_value(value), PREFIX_MAX)
                                      : !required && (!value || json_is_null(value));
    *name = json_text_at(arena, object, member);
    json_object_del(object, member);
    return good || error_set(error, "%s must be 1 to %d printable characters", member, PREFIX_MAX);
}

static bool read_use(struct arena *arena, json_t *object, struct record *record,
                     struct seq_error *error)
{
    const char *series = NULL;
    const char *values = json_text_at(arena, object, "values");
    const char *days = json_text_at(arena, object, "days");
    if (!take_name(arena, object, "series", true, &series, error))
        return false;
    if (!values || strpbrk(values, "\n" SCOPE_MARK) || !days || !days_are_well_formed(days))
        return error_set(error, "values and days must be as an export gave them");
    record->used_prefix = record->as.meta.name;
    record->as.meta.name = use_name(arena, series, values, record->used_prefix);
    return true;
}

static bool read_closures(struct arena *arena, const json_t *object, struct record *record,
                          struct seq_error *error)
{
    json_t *periods = json_object_get(object, "periods");
    if (!closures_are_well_formed(periods))
        return error_set(error, "periods must be as an export gave them");
    record->as.meta.value = json_take_text(arena, json_incref(periods));
    return true;
}

static bool read_stored(struct arena *arena, json_t *object, struct record *record,
                        struct seq_error *error)
{
    const char *name = NULL;
    const char *tenant = NULL;
    if (!take_name(arena, object, types[record->type].required[0], true, &name, error) ||
        !take_name(arena, object, "tenant", false, &tenant, error))
        return false;
    record->as.meta =
        (struct seq_meta){.name = scope_add(arena, scope_of_tenant(arena, tenant), name),
                          .version = json_number_at(object, "version")};
    json_object_del(object, "version");
    record->as.meta.value = json_take_text(arena, json_incref(object));
    if (record->type == RECORD_USE)
        return read_use(arena, object, record, error);
    if (record->type == RECORD_CLOSURES)
        return read_closures(arena, object, record, error);
    if (record->type == RECORD_DETAILS)
        return details_from_json(arena, object, &(struct details){0}, error);

    struct series series;
    bool good = series_from_json(arena, name, object, &series, error);
    series_clear(&series);
    return good;
}

bool jsonl_parse(const char *line, size_t length, struct arena *arena, struct record *record,
                 struct seq_error *error)
{
    json_error_t problem;
    json_auto_t *object = json_loadb(line, length, JSON_REJECT_DUPLICATES, &problem);
    /* Release 1.1 exported an `expires` that other tools round to more than 64 bits. */
    if (!object && json_error_code(&problem) == json_error_numeric_overflow)
        object =
            json_loadb(line, length, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &problem);
    if (!json_is_object(object))
        return error_set(error, "expected one JSON object a line, in UTF-8%s%s", object ? "" : ": ",
                         object ? "" : problem.text);

    const char *name = json_string_value(json_object_get(object, "type"));
    for (record->type = 0; g_strcmp0(name, types[record->type].name) != 0;)
        if (++record->type == RECORD_TYPES)
            return error_set(error,
                             "type must be sequence, key, entry, details, series, use or closures");
    json_object_del(object, "type");
    return (types[record->type].shape ? read_shaped : read_stored)(arena, object, record, error);
}
