/* /openapi.json, made from the table of operations. */
#include "http/response.h"
#include "http/routes.h"

#include <jansson.h>

/* Throughout, `named` collects the schemas that have a title. */
static json_t *schema_of(const struct seq_field *field, json_t *named);

static json_t *reference_to(const char *title)
{
    return json_pack("{ss+}", "$ref", "#/components/schemas/", title);
}

static json_t *record_schema(const struct seq_field *record, json_t *named)
{
    json_t *properties = json_object();
    json_t *required = json_array();
    for (const struct seq_field *const *each = record->members; *each; each++) {
        json_object_set_new(properties, (*each)->name, schema_of(*each, named));
        json_array_append_new(required, json_string((*each)->name));
    }
    return json_pack("{ss so so}", "type", "object", "properties", properties, "required",
                     required);
}

static json_t *map_schema(const struct seq_field *map, json_t *named)
{
    json_t *value = json_pack("{ss}", "type", "string");
    if (map->members && map->members[0] && map->members[0]->kind != SEQ_TEXT)
        value = json_pack("{s[oo]}", "oneOf", value, schema_of(map->members[0], named));
    return json_pack("{ss so}", "type", "object", "additionalProperties", value);
}

static json_t *schema_of_kind(const struct seq_field *field, json_t *named)
{
    switch (field->kind) {
    case SEQ_RECORD:
        return field->members && field->members[0] && field->members[0]->name
                   ? record_schema(field, named)
                   : map_schema(field, named);
    case SEQ_LIST:
        return json_pack("{ss so}", "type", "array", "items", schema_of(field->members[0], named));
    case SEQ_NUMBER:
        return json_pack("{ss ss}", "type", "integer", "format", "int64");
    case SEQ_NULL:
        return json_pack("{ss s[n]}", "type", "object", "enum");
    default:
        return json_pack("{ss}", "type", field->kind == SEQ_TEXT ? "string" : "boolean");
    }
}

static json_t *schema_of(const struct seq_field *field, json_t *named)
{
    json_t *schema = schema_of_kind(field, named);
    json_object_set_new(schema, "description", json_string(field->help));
    if (field->nullable)
        json_object_set_new(schema, "nullable", json_true());
    if (!field->title)
        return schema;
    json_object_set_new(named, field->title, schema);
    return reference_to(field->title);
}

static json_t *error_schema(const struct seq_host *host)
{
    json_t *names = json_array();
    for (enum seq_status status = SEQ_OK + 1; host->describe(status); status++)
        json_array_append_new(names, json_string(host->describe(status)->name));
    return json_pack("{ss s[sss] s{s{ss} s{ss so} s{ss}}}", "type", "object", "required", "code",
                     "error", "msg", "properties", "code", "type", "integer", "error", "type",
                     "string", "enum", names, "msg", "type", "string");
}

/*
 * A draw's text/plain is left out: with it, generated clients type the reply as object or string.
 */
static json_t *responses_of(const struct seq_op *op, json_t *named)
{
    json_t *content =
        op->flags & SEQ_OP_CONTINUES
            ? json_pack("{s{s{ss}}}", "text/csv", "schema", "type", "string")
            : json_pack("{s{s{ss s[sss] s{s{ss s[i]} s{ss} so}}}}", "application/json", "schema",
                        "type", "object", "required", "code", "msg", "data", "properties", "code",
                        "type", "integer", "enum", HTTP_OK, "msg", "type", "string", "data",
                        schema_of(op->result, named));
    json_t *success = json_pack("{ss so}", "description", op->result->help, "content", content);
    if (op->flags & SEQ_OP_DRAWS)
        json_object_set_new(success, "headers",
                            json_pack("{s{ss s{ss s[s]}}}", REPLAYED_HEADER, "description",
                                      "Sent when a key or a ticket gets its first answer again",
                                      "schema", "type", "string", "enum", "true"));
    return json_pack("{so s{ss s{s{so}}}}", "200", success, "default", "description", "An error",
                     "content", "application/json", "schema", reference_to("Error"));
}

/* A parameter that is `nullable` also takes the text none, which removes a setting. */
static json_t *parameter_schema(const struct seq_field *param, json_t *named)
{
    if (!param->nullable || param->kind == SEQ_TEXT)
        return schema_of(param, named);
    return json_pack("{ss s[o {ss s[s]}]}", "description", param->help, "oneOf",
                     schema_of_kind(param, named), "type", "string", "enum", "none");
}

static json_t *query_of(const struct seq_op *op, json_t *named)
{
    json_t *parameters = json_array();
    for (const struct seq_field *const *each = op->params; *each; each++) {
        json_t *parameter =
            json_pack("{ss ss ss so}", "name", (*each)->name, "in", "query", "description",
                      (*each)->help, "schema", parameter_schema(*each, named));
        if ((*each)->kind == SEQ_RECORD)
            json_object_update_new(parameter,
                                   json_pack("{ss sb}", "style", "deepObject", "explode", true));
        json_array_append_new(parameters, parameter);
    }
    return parameters;
}

/* Null means absent. A null tenant is refused, except in a whole record that is posted back. */
static bool takes_null(const struct seq_op *op, const struct seq_field *param)
{
    return strcmp(param->name, "tenant") != 0 || (op->flags & SEQ_OP_LENIENT);
}

static json_t *body_of(const struct seq_op *op, json_t *named)
{
    json_t *properties = json_object();
    for (const struct seq_field *const *each = op->params; *each; each++) {
        json_t *schema = parameter_schema(*each, named);
        if (json_object_get(schema, "type") && takes_null(op, *each))
            json_object_set_new(schema, "nullable", json_true());
        json_object_set_new(properties, (*each)->name, schema);
    }
    return json_pack("{s{s{s{ss so sb}}}}", "content", "application/json", "schema", "type",
                     "object", "properties", properties, "additionalProperties",
                     (op->flags & SEQ_OP_LENIENT) != 0);
}

static json_t *path_of(const struct seq_op *op, json_t *named)
{
    json_t *operation = json_pack("{ss ss so}", "operationId", op->name, "summary", op->summary,
                                  "responses", responses_of(op, named));
    if (!(op->flags & SEQ_OP_WRITES)) {
        json_object_set_new(operation, "parameters", query_of(op, named));
        return json_pack("{so}", "get", operation);
    }

    json_object_set_new(operation, "requestBody", body_of(op, named));
    if (op->flags & SEQ_OP_DRAWS)
        json_object_update_new(
            operation, json_pack("{ss s[{ss ss ss s{ss}}]}", "description",
                                 "With `Accept: text/plain`, the reply is one code a line.",
                                 "parameters", "name", "Idempotency-Key", "in", "header",
                                 "description", "The same as key", "schema", "type", "string"));
    return json_pack("{so}", "post", operation);
}

static int add_bytes(const char *bytes, size_t size, void *body)
{
    return evbuffer_add(body, bytes, size);
}

void serve_openapi(const struct exchange *exchange)
{
    const struct seq_host *host = exchange->frontend->host;
    json_t *named = json_pack("{so}", "Error", error_schema(host));
    json_t *paths = json_object();
    for (const struct seq_op *const *op = host->ops; *op; op++) {
        g_autofree char *path = g_strconcat(API_ROOT, (*op)->route, NULL);
        if ((*op)->route)
            json_object_set_new(paths, path, path_of(*op, named));
    }
    /* The server's address is relative to this document's, so that it holds under a sub-path. */
    json_auto_t *document =
        json_pack("{ss s{ss ss} s[{ss}] so s{so s{s{ss ss}}} s[{s[]}{}]}", "openapi", "3.0.3",
                  "info", "title", "micro-seq", "version", host->version, "servers", "url", ".",
                  "paths", paths, "components", "schemas", named, "securitySchemes", "token",
                  "type", "http", "scheme", "bearer", "security", "token");
    json_dump_callback(document, add_bytes, response_body(exchange), JSON_COMPACT);
    respond(exchange, HTTP_OK, JSON_TYPE);
}
