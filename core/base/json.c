#include "base/json.h"

const char *json_take_text(struct arena *arena, json_t *json)
{
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    return arena_strdup(arena, text);
}

json_t *json_object_from(const char *text)
{
    json_auto_t *json = text ? json_loads(text, 0, NULL) : NULL;
    return json_is_object(json) ? json_incref(json) : json_object();
}

const char *json_text_at(struct arena *arena, const json_t *object, const char *name)
{
    return arena_strdup(arena, json_string_value(json_object_get(object, name)));
}

int64_t json_number_at(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}
