/* Writing the line protocol. A style is whether lines end in CRLF. Pure. */
#ifndef SEQ_LINE_REPLY_H
#define SEQ_LINE_REPLY_H

#include <micro-seq/plugin.h>

#include <glib.h>

void reply_end_line(GString *out, int crlf);

/* A writer's two slots. */
void reply_write(GString *out, const struct seq_host *host, int crlf, const struct seq_field *shape,
                 const struct seq_reply *reply);
void reply_write_code(GString *out, int crlf, const char *code);

#endif
