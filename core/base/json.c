#include "base/json.h"
#include <string.h>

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

static void release(void *json)
{
    json_decref(json);
}

json_t *json_memo_parse(struct json_memo *memo, const char *text)
{
    const guint texts_max = 4096;
    const size_t length_max = 1000;
    if (!text)
        return NULL;
    if (!memo->objects)
        memo->objects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release);
    json_t *json = g_hash_table_lookup(memo->objects, text);
    if (!json && (json = json_loads(text, 0, NULL))) {
        if (g_hash_table_size(memo->objects) == texts_max || strlen(text) > length_max)
            g_hash_table_remove_all(memo->objects);
        g_hash_table_insert(memo->objects, g_strdup(text), json);
    }
    return json_is_object(json) ? json : NULL;
}

void json_memo_clear(struct json_memo *memo)
{
    g_clear_pointer(&memo->objects, g_hash_table_unref);
}

const char *json_text_at(struct arena *arena, const json_t *object, const char *name)
{
    return arena_strdup(arena, json_string_value(json_object_get(object, name)));
}

int64_t json_number_at(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}
