/* Writing RESP. Pure. */
#ifndef SEQ_RESP_REPLY_H
#define SEQ_RESP_REPLY_H

#include <micro-seq/plugin.h>

#include <glib.h>

enum style {
    STYLE_RESP3 = 1 << 0,
    STYLE_GET = 1 << 1,    /* just a record's counter, or nil */
    STYLE_SETNX = 1 << 2,  /* 1 if the sequence was created, else 0 */
    STYLE_SET_NX = 1 << 3, /* OK, or else nil */
};

void reply_bytes(GString *out, const char *bytes, size_t length);
void reply_value(GString *out, int style, const struct seq_value *value);

/* A writer's two slots. */
void reply_write(GString *out, const struct seq_host *host, int style,
                 const struct seq_field *shape, const struct seq_reply *reply);
void reply_write_code(GString *out, int style, const char *code);

#endif
