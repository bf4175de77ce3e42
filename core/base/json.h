/* The JSON in which the core keeps its metas. Any thread. */
#ifndef SEQ_BASE_JSON_H
#define SEQ_BASE_JSON_H

#include "base/arena.h"

#include <jansson.h>

/* Takes `json`, and returns its compact text in `arena`. */
const char *json_take_text(struct arena *arena, json_t *json);

/* An empty object where `text` is NULL or holds no object. The caller releases it. */
json_t *json_object_from(const char *text);

/* An object's members. One that is missing or of another type is NULL, 0 or false. */
const char *json_text_at(struct arena *arena, const json_t *object, const char *name);
int64_t json_number_at(const json_t *object, const char *name);
#define json_flag_at(object, name) json_is_true(json_object_get(object, name))

#endif
