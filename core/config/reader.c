#include "config/reader.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>

static bool syntax_error(struct reader *reader, const yaml_parser_t *parser, const char *text)
{
    /* An error in the encoding comes with an offset instead of a line. */
    size_t line = parser->problem_mark.line;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += text[i] == '\n';

    const char *hint = "";
    if (parser->error == YAML_READER_ERROR)
        hint = " (save the file as UTF-8)";
    else if (parser->error == YAML_SCANNER_ERROR || parser->error == YAML_COMPOSER_ERROR)
        hint = " (indent with spaces, not tabs, and quote a value that starts with * % or @)";
    else if (strstr(parser->context ? parser->context : "", "flow"))
        hint = " (inside [ ] or { }, quote a value that holds ${...})";
    return error_set(reader->error, "%s:%zu: not valid YAML: %s%s%s%s", reader->path, line + 1,
                     parser->problem, parser->context ? " " : "",
                     parser->context ? parser->context : "", hint);
}

static bool is_null(const yaml_node_t *node)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           g_strv_contains(nulls, (const char *)node->data.scalar.value);
}

/* A second document would otherwise be ignored without a word. */
static bool expect_end(struct reader *reader, yaml_parser_t *parser, const char *text)
{
    yaml_document_t rest;
    if (!yaml_parser_load(parser, &rest))
        return syntax_error(reader, parser, text);
    const yaml_node_t *root = yaml_document_get_root_node(&rest);
    bool ended = !root || is_null(root) ||
                 error_set(reader->error, "%s:%zu: expected one YAML document; remove this ---",
                           reader->path, rest.start_mark.line + 1);
    yaml_document_delete(&rest);
    return ended;
}

static bool expect_root(struct reader *reader, struct section *root)
{
    *root = (struct section){reader, yaml_document_get_root_node(&reader->document)};
    return (root->node && root->node->type == YAML_MAPPING_NODE) ||
           error_set(reader->error,
                     "%s:%zu: expected keys with values, such as backends:", reader->path,
                     root->node ? root->node->start_mark.line + 1 : 1);
}

bool reader_open(struct reader *reader, const char *path, const char *text, size_t length,
                 struct arena *arena, struct section *root, struct seq_error *error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    *reader = (struct reader){
        .path = path, .folder = arena_strdup(arena, folder), .arena = arena, .error = error};

    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    bool loaded =
        yaml_parser_load(&parser, &reader->document) || syntax_error(reader, &parser, text);
    bool usable = loaded && expect_end(reader, &parser, text) && expect_root(reader, root);
    yaml_parser_delete(&parser);
    if (loaded && !usable)
        reader_close(reader);
    return usable;
}

void reader_close(struct reader *reader)
{
    yaml_document_delete(&reader->document);
}

const char *reader_path(struct reader *reader, const char *path)
{
    return g_path_is_absolute(path) ? path
                                    : arena_printf(reader->arena, "%s/%s", reader->folder, path);
}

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

/* NULL where the key is absent, or an error came before. */
static yaml_node_t *find_value(struct section section, const char *key)
{
    const yaml_node_pair_t *pair = section.reader->failed ? NULL : find_pair(section, key);
    return pair ? node_at(section.reader, pair->value) : NULL;
}

static void fail_at(struct reader *reader, const yaml_node_t *node, const char *key,
                    const char *problem)
{
    /* "password:hunter2" without its space is one long key, which must not reach the log. */
    int shown = (int)strcspn(key, ":=");
    if (!reader->failed)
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
        if (!g_strv_contains((const char *const *)known, *key)) {
            g_autofree char *list = g_strjoinv(", ", known);
            section_fail(section, *key, "unknown key; expected one of %s", list);
        }
    }
}

bool section_has(struct section section, const char *key)
{
    return find_pair(section, key) != NULL;
}

void section_require(struct section section, const char *key)
{
    if (!section_has(section, key))
        section_fail(section, key, "missing key; expected it in the entry that starts here");
}

/* Replaces each ${NAME} from the environment. Messages quote no value: it may be a secret. */
static const char *expand(struct reader *reader, const yaml_node_t *node, const char *key)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *p = (const char *)node->data.scalar.value; *p;) {
        if (!g_str_has_prefix(p, "${")) {
            bool escaped = g_str_has_prefix(p, "$${");
            g_string_append_len(text, p + escaped, 1 + escaped);
            p += escaped ? 3 : 1;
            continue;
        }
        size_t length = strspn(p + 2, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
        const char *name = arena_strndup(reader->arena, p + 2, length);
        if (length == 0 || p[2 + length] != '}') {
            fail_at(reader, node, key, "expected ${NAME}, or $${ for the two characters ${");
            return NULL;
        }
        if (!g_getenv(name)) {
            fail_at(reader, node, key,
                    arena_printf(reader->arena, "expected the variable %s to be set", name));
            return NULL;
        }
        g_string_append(text, g_getenv(name));
        p += length + 3;
    }
    if (!g_utf8_validate(text->str, -1, NULL)) {
        fail_at(reader, node, key, "expected UTF-8 text");
        return NULL;
    }
    return arena_strdup(reader->arena, text->str);
}

static const char *scalar(struct reader *reader, const yaml_node_t *node, const char *key)
{
    if (node->type != YAML_SCALAR_NODE)
        fail_at(reader, node, key, "expected a single value; quote one that starts with [ or {");
    else if (is_null(node))
        fail_at(reader, node, key, "expected a value");
    else if (strlen((const char *)node->data.scalar.value) != node->data.scalar.length)
        fail_at(reader, node, key, "expected text without a NUL character");
    return reader->failed ? NULL : expand(reader, node, key);
}

const char *section_text(struct section section, const char *key)
{
    const yaml_node_t *node = find_value(section, key);
    return node ? scalar(section.reader, node, key) : NULL;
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

/* Microseconds, or -1. */
static double parse_duration(const char *text)
{
    static const struct {
        const char *name;
        int64_t size;
    } units[] = {{"ms", MILLISECOND},
                 {"s", SECOND},
                 {"m", 60 * SECOND},
                 {"h", 3600 * SECOND},
                 {"d", 86400 * SECOND}};

    char *unit = NULL;
    double amount = g_ascii_strtod(text, &unit);
    for (size_t i = 0; g_ascii_isdigit(*text) && i < G_N_ELEMENTS(units); i++)
        if (strcmp(unit + strspn(unit, " "), units[i].name) == 0)
            return amount * (double)units[i].size;
    return -1;
}

int64_t section_duration(struct section section, const char *key, const char *min, const char *max,
                         int64_t fallback)
{
    const char *text = section_text(section, key);
    if (!text)
        return fallback;
    double duration = parse_duration(text);
    if (duration >= parse_duration(min) && duration <= parse_duration(max))
        return (int64_t)duration;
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
    *count = !node ? 0 : list ? list_length(node) : !is_null(node);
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
    if (node && !list && !is_null(node))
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
