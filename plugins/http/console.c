/* Serving the console. Its files hold no data, so they need no token. */
#include "http/assets.h"
#include "http/response.h"
#include "http/routes.h"

const struct asset *console_find(const char *path)
{
    static const char folder[] = "/console/";
    bool is_page = strcmp(path, "/") == 0;
    if (!is_page && !g_str_has_prefix(path, folder))
        return NULL;
    const char *name = is_page ? "index.html" : path + strlen(folder);
    for (const struct asset *asset = assets; asset->name; asset++)
        if (strcmp(asset->name, name) == 0)
            return asset;
    return NULL;
}

static const char *type_of(const char *name)
{
    if (g_str_has_suffix(name, ".html"))
        return "text/html; charset=utf-8";
    if (g_str_has_suffix(name, ".css"))
        return "text/css; charset=utf-8";
    return g_str_has_suffix(name, ".svg") ? "image/svg+xml" : "text/javascript; charset=utf-8";
}

void serve_console(const struct exchange *exchange, const struct asset *asset)
{
    response_add_header(exchange, "Content-Security-Policy",
                        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                        "connect-src 'self'; base-uri 'none'; form-action 'none'; "
                        "frame-ancestors 'none'");
    evbuffer_add_reference(response_body(exchange), asset->bytes, asset->size, NULL, NULL);
    respond(exchange, HTTP_OK, type_of(asset->name));
}
