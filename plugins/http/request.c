#include "http/request.h"

#include "http/query.h"
#include "http/response.h"

#include <jansson.h>

static const struct seq_field *find_param(const struct seq_op *op, const char *name)
{
    for (const struct seq_field *const *each = op->params; *each; each++) {
        size_t length = strlen((*each)->name);
        if (strncmp(name, (*each)->name, length) == 0 &&
            (!name[length] || (name[length] == '.' && (*each)->kind == SEQ_RECORD)))
            return *each;
    }
    return NULL;
}

static void add_pair(GPtrArray *pairs, const char *name, char *value)
{
    g_ptr_array_add(pairs, g_strdup(name));
    g_ptr_array_add(pairs, value);
}

/* The core checks every value as text. Returns NULL for one of the wrong kind. */
static char *as_text(const json_t *value, const struct seq_field *param)
{
    enum seq_kind kind = param->kind;
    const double exact_below = 9007199254740992.0;
    double real = json_real_value(value);
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value) && kind == SEQ_NUMBER)
        return g_strdup_printf(ABS(real) < exact_below ? "%.17g" : "%e", real);
    if (json_is_boolean(value) && kind == SEQ_BOOLEAN)
        return g_strdup(json_is_true(value) ? "true" : "false");
    if (json_is_array(value) && kind == SEQ_RECORD && param->members)
        return json_dumps(value, JSON_COMPACT); /* GLib frees with free() */
    return NULL;
}

static bool read_member(const struct exchange *exchange, const struct seq_op *op, const char *name,
                        json_t *value, GPtrArray *pairs)
{
    const struct seq_field *param = find_param(op, name);
    if (!param || json_is_null(value)) {
        add_pair(pairs, name, NULL);
        return true;
    }
    if (param->kind == SEQ_RECORD && json_is_object(value) && !strchr(name, '.')) {
        const char *member = NULL;
        json_t *inner = NULL;
        json_object_foreach (value, member, inner) {
            g_autofree char *path = g_strconcat(name, ".", member, NULL);
            if (!read_member(exchange, op, path, inner, pairs))
                return false;
        }
        return true;
    }

    char *text = as_text(value, param);
    add_pair(pairs, name, text);
    if (!text)
        respond_error(exchange, SEQ_INVALID, "%s must be %s", name,
                      param->kind == SEQ_NUMBER    ? "a whole number"
                      : param->kind == SEQ_BOOLEAN ? "true or false"
                                                   : "text");
    return text != NULL;
}

static bool read_json(const struct exchange *exchange, const struct seq_op *op, const char *body,
                      size_t length, GPtrArray *pairs)
{
    json_error_t error;
    json_auto_t *object = json_loadb(body, length, JSON_REJECT_DUPLICATES, &error);
    /* Read on past a number that is too big, so that the message can name its parameter. */
    if (!object && json_error_code(&error) == json_error_numeric_overflow)
        object = json_loadb(body, length, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    if (!json_is_object(object)) {
        respond_error(exchange, SEQ_INVALID, "the body must be a JSON object%s%s",
                      object ? "" : ": ", object ? "" : error.text);
        return false;
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value)
        if (!read_member(exchange, op, name, value, pairs))
            return false;
    return true;
}

/* Generated clients write a map's member as vars[branch], where the core knows vars.branch. */
static void respell_members(GPtrArray *pairs)
{
    for (guint i = 0; i < pairs->len; i += 2) {
        char *name = pairs->pdata[i];
        char *open = name + strcspn(name, "[.");
        if (*open == '[' && g_str_has_suffix(open, "]")) {
            *open = '.';
            name[strlen(name) - 1] = '\0';
        }
    }
}

static bool read_form(const struct exchange *exchange, const char *text, size_t length,
                      GPtrArray *pairs)
{
    if (query_parse(text, length, pairs)) {
        respell_members(pairs);
        return true;
    }
    respond_error(exchange, SEQ_INVALID, "%.64s has a NUL or a bad %% escape; write %% as %%25",
                  (const char *)pairs->pdata[pairs->len - 1]);
    return false;
}

/* curl -d labels everything a form, so the first character counts for more than the label. */
static bool read_body(const struct exchange *exchange, const struct seq_op *op, GPtrArray *pairs)
{
    struct evbuffer *input = evhttp_request_get_input_buffer(exchange->request);
    size_t length = evbuffer_get_length(input);
    const char *body = (const char *)evbuffer_pullup(input, -1);
    if (length >= 3 && memcmp(body, "\xEF\xBB\xBF", 3) == 0) {
        body += 3;
        length -= 3;
    }
    for (; length > 0 && g_ascii_isspace(*body); length--)
        body++;
    while (length > 0 && g_ascii_isspace(body[length - 1]))
        length--;
    if (length == 0)
        return true;

    const char *type = *body == '{' || *body == '[' ? "json" : header_of(exchange, "Content-Type");
    if (type && g_str_has_prefix(type, "multipart/")) {
        respond_error(exchange, SEQ_INVALID, "the body must be JSON or a URL-encoded form");
        return false;
    }
    return type && strstr(type, "json") ? read_json(exchange, op, body, length, pairs)
                                        : read_form(exchange, body, length, pairs);
}

/* The inside of a quoted string of RFC 8941, as the IETF's draft has keys; else NULL. */
static char *unquote(const char *text)
{
    if (*text++ != '"')
        return NULL;
    GString *inside = g_string_new(NULL);
    for (; *text && *text != '"'; text++) {
        if (*text == '\\' && text[1] != '"' && text[1] != '\\')
            break;
        text += *text == '\\';
        g_string_append_c(inside, *text);
    }
    return g_string_free(inside, strcmp(text, "\"") != 0);
}

const char *request_value(const GPtrArray *pairs, const char *name)
{
    for (guint i = 0; i < pairs->len; i += 2)
        if (pairs->pdata[i + 1] && strcmp(pairs->pdata[i], name) == 0)
            return pairs->pdata[i + 1];
    return NULL;
}

/* The parameter may repeat the header. If it differs, the core refuses the pair. */
static void read_key_header(const struct exchange *exchange, GPtrArray *pairs)
{
    const char *sent = header_of(exchange, "Idempotency-Key");
    if (!sent)
        return;
    const char *given = request_value(pairs, "key");
    g_autofree char *inside = unquote(sent);
    if (!given || (strcmp(given, sent) != 0 && g_strcmp0(given, inside) != 0))
        add_pair(pairs, "key", inside ? g_steal_pointer(&inside) : g_strdup(sent));
}

static bool has_name(const GPtrArray *pairs, const char *name)
{
    for (guint i = 0; i < pairs->len; i += 2)
        if (strcmp(pairs->pdata[i], name) == 0)
            return true;
    return false;
}

/*
 * The original's records inherit an open-ended list of members, so a whole record is known by its
 * createTime, which no caller can set.
 */
static bool is_whole_record(const struct seq_op *op, const GPtrArray *pairs)
{
    const char *id = find_param(op, "id") ? request_value(pairs, "id") : NULL;
    return id && *id && has_name(pairs, "createTime");
}

/*
 * A lenient route drops the paging state of the original's pages, and the other members of a whole
 * record, whose id selects the row. Any other unknown name is left for the core to refuse: it may
 * be a misspelt filter or tenant, without which the call would reach other rows.
 */
static void drop_surplus(const struct seq_op *op, GPtrArray *pairs)
{
    static const char *const paging[] = {"offset", "total", "count", "orderBy", "_t", NULL};
    bool whole = is_whole_record(op, pairs);
    for (guint i = pairs->len; i > 0; i -= 2) {
        const char *name = pairs->pdata[i - 2];
        if (!find_param(op, name) && (whole || g_strv_contains(paging, name)))
            g_ptr_array_remove_range(pairs, i - 2, 2);
    }
}

GPtrArray *request_pairs(const struct exchange *exchange, const struct seq_op *op)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(g_free);
    const char *query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(exchange->request));
    if ((query && !read_form(exchange, query, strlen(query), pairs)) ||
        (op && !read_body(exchange, op, pairs)))
        return NULL;
    if (op && (op->flags & SEQ_OP_DRAWS))
        read_key_header(exchange, pairs);
    if (op && (op->flags & SEQ_OP_LENIENT))
        drop_surplus(op, pairs);
    return g_steal_pointer(&pairs);
}

void request_submit(const struct exchange *exchange, const struct seq_op *op,
                    const GPtrArray *pairs,
                    void (*done)(void *context, const struct seq_reply *reply), void *context)
{
    size_t count = pairs->len / 2;
    g_autofree struct seq_param *params = g_new(struct seq_param, count);
    for (size_t i = 0; i < count; i++)
        params[i] = (struct seq_param){pairs->pdata[2 * i], pairs->pdata[2 * i + 1]};

    const struct seq_host *host = exchange->frontend->host;
    struct seq_call call = {.op = op,
                            .params = params,
                            .param_count = count,
                            .credential = request_credential(exchange),
                            .prefers_chinese = request_prefers(exchange, "Accept-Language", "zh"),
                            .done = done,
                            .context = context,
                            .takes_codes = op->flags & SEQ_OP_DRAWS};
    host->submit(host, &call);
}

const char *request_credential(const struct exchange *exchange)
{
    static const char scheme[] = "Bearer ";
    const char *value = header_of(exchange, "Authorization");
    if (!value || g_ascii_strncasecmp(value, scheme, strlen(scheme)) != 0)
        return NULL;
    value += strlen(scheme);
    return value + strspn(value, " \t");
}

bool request_prefers(const struct exchange *exchange, const char *header, const char *wanted)
{
    const char *best = NULL;
    double best_weight = 0;
    for (const char *item = header_of(exchange, header); item && *item;) {
        item += strspn(item, ", \t");
        size_t length = strcspn(item, ",");
        const char *q = g_strstr_len(item, (gssize)length, "q=");
        double weight = q ? g_ascii_strtod(q + 2, NULL) : 1;
        if (length > 0 && weight > best_weight) {
            best = item;
            best_weight = weight;
        }
        item += length;
    }
    return best && g_ascii_strncasecmp(best, wanted, strlen(wanted)) == 0 &&
           !g_ascii_isalnum(best[strlen(wanted)]);
}
