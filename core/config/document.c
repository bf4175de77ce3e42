/* Where a reader's document comes from: a YAML file, or the JSON of a stored series. */
#include "base/error.h"
#include "config/reader.h"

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

bool node_is_null(const yaml_node_t *node)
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
    bool ended = !root || node_is_null(root) ||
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

static int add_scalar(yaml_document_t *document, const char *text)
{
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1,
                                    YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static int add_json(yaml_document_t *document, json_t *json)
{
    if (json_is_array(json)) {
        int list = yaml_document_add_sequence(document, NULL, YAML_ANY_SEQUENCE_STYLE);
        for (size_t i = 0; i < json_array_size(json); i++)
            yaml_document_append_sequence_item(document, list,
                                               add_json(document, json_array_get(json, i)));
        return list;
    }
    if (!json_is_object(json)) {
        g_autofree char *literal = json_is_string(json) ? NULL : json_dumps(json, JSON_ENCODE_ANY);
        return add_scalar(document, literal ? literal : json_string_value(json));
    }
    int mapping = yaml_document_add_mapping(document, NULL, YAML_ANY_MAPPING_STYLE);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json, name, value) {
        int key = add_scalar(document, name);
        yaml_document_append_mapping_pair(document, mapping, key, add_json(document, value));
    }
    return mapping;
}

struct section reader_open_json(struct reader *reader, json_t *object, struct arena *arena,
                                struct seq_error *error)
{
    *reader = (struct reader){.arena = arena, .error = error};
    yaml_document_initialize(&reader->document, NULL, NULL, NULL, 1, 1);
    add_json(&reader->document, object);
    return (struct section){reader, yaml_document_get_root_node(&reader->document)};
}
