#include "api/pack.h"

#include <glib.h>

static size_t text_size(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static char *put_text(const char *text, char **space)
{
    if (!text)
        return NULL;
    char *copy = *space;
    *space = g_stpcpy(copy, text) + 1;
    return copy;
}

static void measure(const struct seq_value *value, size_t *values, size_t *bytes)
{
    *values += 1;
    *bytes += text_size(value->name) + text_size(value->text);
    for (size_t i = 0; i < value->count; i++)
        measure(&value->items[i], values, bytes);
}

static void put_value(const struct seq_value *value, struct seq_value *copy,
                      struct seq_value **values, char **space)
{
    struct seq_value *items = *values;
    *values += value->count;
    *copy = *value;
    copy->name = put_text(value->name, space);
    copy->text = put_text(value->text, space);
    copy->items = value->count > 0 ? items : NULL;
    for (size_t i = 0; i < value->count; i++)
        put_value(&value->items[i], &items[i], values, space);
}

struct seq_value *pack_value(const struct seq_value *value)
{
    size_t count = 0;
    size_t bytes = 0;
    measure(value, &count, &bytes);
    struct seq_value *root = g_malloc(count * sizeof *root + bytes);
    put_value(value, root, &(struct seq_value *){root + 1}, &(char *){(char *)(root + count)});
    return root;
}

char **pack_texts(const struct seq_value *list)
{
    size_t values = 0;
    size_t bytes = 0;
    measure(list, &values, &bytes);
    char **texts = g_malloc((list->count + 1) * sizeof *texts + bytes);
    char *space = (char *)(texts + list->count + 1);
    for (size_t i = 0; i < list->count; i++)
        texts[i] = put_text(list->items[i].text, &space);
    texts[list->count] = NULL;
    return texts;
}
