/* Writing RESP. Pure. */
#ifndef SEQ_RESP_REPLY_H
#define SEQ_RESP_REPLY_H

#include <micro-seq/plugin.h>

#include <glib.h>

enum style {
    STYLE_RESP3 = 1 << 0,
    STYLE_GET = 1 << 1, /* just a record's counter, or nil */
};

void reply_bytes(GString *out, const char *bytes, size_t length);
void reply_value(GString *out, int style, const struct seq_value *value);

/* A protocol's `render`. */
void reply_render(GString *out, const struct seq_host *host, int style,
                  const struct seq_reply *reply);

#endif
