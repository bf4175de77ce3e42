/* Appending to a reply, without the cost of printf. Pure. */
#ifndef SEQ_COMMON_TEXT_H
#define SEQ_COMMON_TEXT_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* g_string_append_len() takes fifty instructions even where there is room. */
static inline void append_bytes(GString *out, const char *bytes, size_t length)
{
    if (out->len + length >= out->allocated_len) {
        g_string_append_len(out, bytes, (gssize)length);
        return;
    }
    memcpy(out->str + out->len, bytes, length);
    out->len += length;
    out->str[out->len] = '\0';
}

static inline void append_text(GString *out, const char *text)
{
    append_bytes(out, text, strlen(text));
}

void append_number(GString *out, int64_t number);

/* As a JSON string. `text` must be valid UTF-8. */
void append_json_text(GString *out, const char *text);

#endif
