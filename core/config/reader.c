#include "config/reader.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "config/environment.h"

#include <inttypes.h>

#define MERGE_KEY "YAML merge keys are not supported; expected each key written out in this entry"

static yaml_node_t *node_at(struct reader *reader, int index)
{
    return yaml_document_get_node(&reader->document, index);
}

static const char *key_name(struct reader *reader, const yaml_node_pair_t *pair)
{
    const yaml_node_t *key = node_at(reader, pair->key);
    return key->type == YAML_SCALAR_NODE ? (const char *)key->data.scalar.value : "(not a word)";
}

static const yaml_node_pair_t *find_pair(struct section section, const char *key)
{
    const yaml_node_pair_t *pair = section.node->data.mapping.pairs.start;
    for (; pair < section.node->data.mapping.pairs.top; pair++)
        if (strcmp(key_name(section.reader, pair), key) == 0)
            return pair;
    return NULL;
}

bool section_is_left_out(struct section section, const char *key)
{
    const yaml_node_pair_t *pair = find_pair(section, key);
    const yaml_node_t *node = pair ? node_at(section.reader, pair->value) : NULL;
    return section.reader->path && node && node->type == YAML_SCALAR_NODE &&
           environment_omits((const char *)node->data.scalar.value);
}

bool section_has(struct section section, const char *key)
{
    return find_pair(section, key) && !section_is_left_out(section, key);
}

/* NULL where the key is absent, or an error came before. */
static yaml_node_t *find_value(struct section section, const char *key)
{
    if (section.reader->failed || !section_has(section, key))
        return NULL;
    return node_at(section.reader, find_pair(section, key)->value);
}

static void fail_at(struct reader *reader, const yaml_node_t *node, const char *key,
                    const char *problem)
{
    /* "password:hunter2" without its space is one long key, which must not reach the log. */
    int shown = (int)strcspn(key, ":=");
    if (!reader->failed && !reader->path)
        error_set(reader->error, "%s: %s", key, problem);
    else if (!reader->failed)
        error_set(reader->error, "%s:%zu: %.*s: %s", reader->path, node->start_mark.line + 1, shown,
                  key, problem);
    reader->failed = true;
}

void section_fail(struct section section, const char *key, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *problem = g_strdup_vprintf(format, args);
    va_end(args);
    const yaml_node_pair_t *pair = find_pair(section, key);
    fail_at(section.reader, pair ? node_at(section.reader, pair->key) : section.node, key, problem);
}

const char **section_keys(struct section section, size_t *count)
{
    const yaml_node_pair_t *pairs = section.node->data.mapping.pairs.start;
    *count = (size_t)(section.node->data.mapping.pairs.top - pairs);
    const char **keys = arena_new(section.reader->arena, const char *, *count + 1);
    for (size_t i = 0; i < *count; i++) {
        keys[i] = arena_strdup(section.reader->arena, key_name(section.reader, &pairs[i]));
        if (strcmp(keys[i], "<<") == 0)
            section_fail(section, "<<", MERGE_KEY);
        if (find_pair(section, keys[i]) != &pairs[i])
            fail_at(section.reader, node_at(section.reader, pairs[i].key), keys[i],
                    "repeated key; expected it only once");
    }
    return keys;
}

void section_allow(struct section section, const char *const *keys,
                   const struct seq_option *options)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *keys; keys++)
        g_strv_builder_add(builder, *keys);
    for (; options && options->name; options++)
        g_strv_builder_add(builder, options->name);
    g_auto(GStrv) known = g_strv_builder_end(builder);

    size_t count = 0;
    for (const char **key = section_keys(section, &count); *key; key++) {
        if (!g_strv_contains((const char *const *)known, *key) && section_has(section, *key)) {
            g_autofree char *list = g_strjoinv(", ", known);
            section_fail(section, *key, "unknown key; expected one of %s", list);
        }
    }
}

void section_require(struct section section, const char *key)
{
    if (section_has(section, key))
        return;
    if (section_has(section, "<<"))
        section_fail(section, "<<", MERGE_KEY);
    section_fail(section, key, "missing key; expected it%s",
                 section.reader->path ? " in the entry that starts here" : "");
}

static const char *scalar(struct reader *reader, const yaml_node_t *node, const char *key)
{
    if (node->type != YAML_SCALAR_NODE)
        fail_at(reader, node, key, "expected a single value; quote one that starts with [ or {");
    else if (node_is_null(node))
        fail_at(reader, node, key, "expected a value");
    else if (strlen((const char *)node->data.scalar.value) != node->data.scalar.length)
        fail_at(reader, node, key, "expected text without a NUL character");
    if (reader->failed)
        return NULL;

    /* Whoever stores a series must not get to read the server's environment. */
    const char *text = (const char *)node->data.scalar.value;
    struct seq_error error;
    text = reader->path ? environment_expand(reader->arena, text, &error)
                        : arena_strdup(reader->arena, text);
    if (!text)
        fail_at(reader, node, key, error.message);
    return text;
}

const char *section_text(struct section section, const char *key)
{
    const yaml_node_t *node = find_value(section, key);
    return node ? scalar(section.reader, node, key) : NULL;
}

const char *section_name(struct section section, const char *key, size_t max_characters)
{
    const char *name = section_text(section, key);
    if (name && !text_is_name(name, max_characters))
        section_fail(section, key, "expected 1 to %zu printable characters", max_characters);
    return name;
}

const char *section_own_name(const struct section *entries, size_t index, size_t max_characters)
{
    section_require(entries[index], "name");
    const char *name = section_name(entries[index], "name", max_characters);
    for (size_t i = 0; name && i < index; i++)
        if (g_strcmp0(name, section_text(entries[i], "name")) == 0)
            section_fail(entries[index], "name", "\"%s\" is repeated; expected a name of its own",
                         name);
    return name;
}

const char *section_path(struct section section, const char *key)
{
    const char *path = section_text(section, key);
    if (path && !*path)
        section_fail(section, key, "expected a path");
    return path ? reader_path(section.reader, path) : NULL;
}

int64_t section_integer(struct section section, const char *key, int64_t min, int64_t max,
                        int64_t fallback)
{
    const char *text = section_text(section, key);
    int64_t number = fallback;
    if (text && (!text_to_integer(text, &number) || number < min || number > max))
        section_fail(section, key,
                     "expected a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"", min,
                     max, text);
    return number;
}

int64_t section_duration(struct section section, const char *key, const char *min, const char *max,
                         int64_t fallback)
{
    const char *text = section_text(section, key);
    if (!text)
        return fallback;
    int64_t duration = 0;
    int64_t least = 0;
    int64_t most = 0;
    if (clock_parse_duration(text, &duration) && clock_parse_duration(min, &least) &&
        clock_parse_duration(max, &most) && duration >= least && duration <= most)
        return duration;
    section_fail(section, key,
                 "expected a duration from %s to %s with its unit (ms, s, m, h or d), not \"%s\"",
                 min, max, text);
    return fallback;
}

int section_choice(struct section section, const char *key, const char *const *choices,
                   int fallback)
{
    const char *text = section_text(section, key);
    if (!text)
        return fallback;
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; choices[i]; i++) {
        if (g_ascii_strcasecmp(text, choices[i]) == 0)
            return i;
        g_string_append(expected, i == 0 ? "" : choices[i + 1] ? ", " : " or ");
        g_string_append(expected, choices[i]);
    }
    section_fail(section, key, "expected %s, not \"%s\"", expected->str, text);
    return fallback;
}

bool section_boolean(struct section section, const char *key, bool fallback)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", NULL};
    return section_choice(section, key, words, !fallback) % 2 == 0;
}

bool section_is_list(struct section section, const char *key)
{
    const yaml_node_t *node = find_value(section, key);
    return node && node->type == YAML_SEQUENCE_NODE;
}

bool section_is_mapping(struct section section, const char *key)
{
    const yaml_node_t *node = find_value(section, key);
    return node && node->type == YAML_MAPPING_NODE;
}

static size_t list_length(const yaml_node_t *list)
{
    return (size_t)(list->data.sequence.items.top - list->data.sequence.items.start);
}

static yaml_node_t *list_item(struct reader *reader, const yaml_node_t *list, size_t index)
{
    return node_at(reader, list->data.sequence.items.start[index]);
}

const char **section_texts(struct section section, const char *key, size_t *count)
{
    struct reader *reader = section.reader;
    const yaml_node_t *node = find_value(section, key);
    bool list = section_is_list(section, key);
    *count = !node ? 0 : list ? list_length(node) : !node_is_null(node);
    const char **texts = arena_new(reader->arena, const char *, *count + 1);
    for (size_t i = 0; i < *count; i++)
        texts[i] = scalar(reader, list ? list_item(reader, node, i) : node, key);
    if (reader->failed)
        *count = 0;
    return texts;
}

bool section_child(struct section section, const char *key, struct section *child)
{
    *child = (struct section){section.reader, find_value(section, key)};
    if (child->node && child->node->type != YAML_MAPPING_NODE)
        section_fail(section, key, "expected keys with values under it");
    return child->node && !section.reader->failed;
}

struct section *section_children(struct section section, const char *key, size_t *count)
{
    struct reader *reader = section.reader;
    const yaml_node_t *node = find_value(section, key);
    bool list = section_is_list(section, key);
    if (node && !list && !node_is_null(node))
        section_fail(section, key, "expected a list, each entry starting with \"- \"");

    *count = node && list ? list_length(node) : 0;
    struct section *children = arena_new(reader->arena, struct section, *count);
    for (size_t i = 0; i < *count; i++) {
        children[i] = (struct section){reader, list_item(reader, node, i)};
        if (children[i].node->type != YAML_MAPPING_NODE)
            fail_at(reader, children[i].node, key, "expected keys with values in each entry");
    }
    if (reader->failed)
        *count = 0;
    return children;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void digest_node(struct reader *reader, yaml_node_t *node, const char *const *except,
                        GChecksum *sum)
{
    g_checksum_update(sum, (const guchar *)"[", 1);
    if (node->type == YAML_SCALAR_NODE) {
        g_checksum_update(sum, node->data.scalar.value, (gssize)node->data.scalar.length + 1);
    } else if (node->type == YAML_SEQUENCE_NODE) {
        for (size_t i = 0; i < list_length(node); i++)
            digest_node(reader, list_item(reader, node, i), except, sum);
    } else {
        struct section section = {reader, node};
        size_t count = 0;
        const char **keys = section_keys(section, &count);
        qsort(keys, count, sizeof *keys, compare_texts);
        for (size_t i = 0; i < count; i++) {
            if (g_strv_contains(except, keys[i]))
                continue;
            g_checksum_update(sum, (const guchar *)keys[i], -1);
            digest_node(reader, node_at(reader, find_pair(section, keys[i])->value), except, sum);
        }
    }
    g_checksum_update(sum, (const guchar *)"]", 1);
}

const char *section_digest(struct section section, const char *const *except)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_node(section.reader, section.node, except, sum);
    return arena_strdup(section.reader->arena, g_checksum_get_string(sum));
}
