/* /openapi.json, made from the table of operations. */
#include "http/response.h"
#include "http/routes.h"

static json_t *schema_of(const struct seq_field *field);

static json_t *object_schema(const struct seq_field *const *members, bool required)
{
    json_t *properties = json_object();
    json_t *schema = json_pack("{ss so}", "type", "object", "properties", properties);
    json_auto_t *names = json_array();
    for (; *members; members++) {
        json_t *member = schema_of(*members);
        if (!required) /* null means absent */
            json_object_set_new(member, "nullable", json_true());
        json_object_set_new(properties, (*members)->name, member);
        json_array_append_new(names, json_string((*members)->name));
    }
    if (required)
        json_object_set(schema, "required", names);
    return schema;
}

static json_t *schema_of(const struct seq_field *field)
{
    json_t *schema = NULL;
    if (field->kind == SEQ_RECORD && field->members)
        schema = object_schema(field->members, true);
    else if (field->kind == SEQ_RECORD)
        schema =
            json_pack("{ss s{ss}}", "type", "object", "additionalProperties", "type", "string");
    else if (field->kind == SEQ_LIST)
        schema = json_pack("{ss so}", "type", "array", "items", schema_of(field->members[0]));
    else if (field->kind == SEQ_NUMBER)
        schema = json_pack("{ss ss}", "type", "integer", "format", "int64");
    else if (field->kind == SEQ_NULL)
        schema = json_pack("{ss s[n]}", "type", "object", "enum");
    else
        schema = json_pack("{ss}", "type", field->kind == SEQ_TEXT ? "string" : "boolean");
    json_object_set_new(schema, "description", json_string(field->help));
    if (field->nullable)
        json_object_set_new(schema, "nullable", json_true());
    return schema;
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

static json_t *responses_of(const struct seq_op *op)
{
    json_t *content = json_object();
    if (!(op->flags & SEQ_OP_CONTINUES))
        json_object_set_new(content, "application/json",
                            json_pack("{s{ss s[sss] s{s{ss s[i]} s{ss} so}}}", "schema", "type",
                                      "object", "required", "code", "msg", "data", "properties",
                                      "code", "type", "integer", "enum", HTTP_OK, "msg", "type",
                                      "string", "data", schema_of(op->result)));
    if (op->flags & (SEQ_OP_CONTINUES | SEQ_OP_DRAWS))
        json_object_set_new(content, op->flags & SEQ_OP_DRAWS ? "text/plain" : "text/csv",
                            json_pack("{s{ss}}", "schema", "type", "string"));
    return json_pack("{s{ss so} s{ss s{s{s{ss}}}}}", "200", "description", op->result->help,
                     "content", content, "default", "description", "An error", "content",
                     "application/json", "schema", "$ref", "#/components/schemas/Error");
}

static json_t *parameters_of(const struct seq_op *op)
{
    json_t *parameters = json_array();
    for (const struct seq_field *const *each = op->params; *each; each++) {
        bool is_map = (*each)->kind == SEQ_RECORD;
        json_t *parameter = json_pack(
            "{ss ss ss+ so}", "name", (*each)->name, "in", "query", "description", (*each)->help,
            is_map ? "; spell each key vars.NAME" : "", "schema", schema_of(*each));
        json_array_append_new(parameters, parameter);
    }
    return parameters;
}

static json_t *path_of(const struct seq_op *op)
{
    json_t *operation = json_pack("{ss ss so}", "operationId", op->name, "summary", op->summary,
                                  "responses", responses_of(op));
    if (!(op->flags & SEQ_OP_WRITES)) {
        json_object_set_new(operation, "parameters", parameters_of(op));
        return json_pack("{so}", "get", operation);
    }

    json_t *body = object_schema(op->params, false);
    json_object_set_new(body, "additionalProperties", json_boolean(op->flags & SEQ_OP_LENIENT));
    json_object_set_new(operation, "requestBody",
                        json_pack("{s{s{so}}}", "content", "application/json", "schema", body));
    if (op->flags & SEQ_OP_DRAWS)
        json_object_set_new(operation, "parameters",
                            json_pack("[{ss ss ss s{ss}}]", "name", "Idempotency-Key", "in",
                                      "header", "description", "The same as key", "schema", "type",
                                      "string"));
    return json_pack("{so}", "post", operation);
}

void serve_openapi(const struct exchange *exchange)
{
    const struct seq_host *host = exchange->frontend->host;
    json_t *paths = json_object();
    for (const struct seq_op *const *op = host->ops; *op; op++) {
        g_autofree char *path = g_strconcat(API_ROOT, (*op)->route, NULL);
        if ((*op)->route)
            json_object_set_new(paths, path, path_of(*op));
    }
    json_auto_t *document =
        json_pack("{ss s{ss ss} so s{s{so} s{s{ss ss}}} s[{s[]}{}]}", "openapi", "3.0.3", "info",
                  "title", "micro-seq", "version", host->version, "paths", paths, "components",
                  "schemas", "Error", error_schema(host), "securitySchemes", "token", "type",
                  "http", "scheme", "bearer", "security", "token");
    response_add_json(exchange, document);
    respond(exchange, HTTP_OK, "application/json; charset=utf-8");
}
