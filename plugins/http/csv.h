/* Records as CSV that a spreadsheet opens without changing or running any text. Pure. */
#ifndef SEQ_HTTP_CSV_H
#define SEQ_HTTP_CSV_H

#include <micro-seq/operation.h>

#include <glib.h>

/* The start of a file of such records. */
void csv_append_head(GString *out, const struct seq_field *record);
void csv_append_row(GString *out, const struct seq_value *record);

/* The Content-Disposition that names a file after a sequence's prefix. Free with g_free(). */
char *csv_disposition(const char *sequence);

#endif
