/* The operations' `render` slots. */
#ifndef SEQ_OPS_RENDER_H
#define SEQ_OPS_RENDER_H

#include "backend/backend.h"

#include <micro-seq/operation.h>

typedef struct seq_value render_fn(const struct backends *backends, const struct seq_field *result,
                                   struct job *job);

render_fn render_code, render_codes, render_number, render_nothing;
render_fn render_record, render_records, render_page, render_backends, render_token;

#endif
