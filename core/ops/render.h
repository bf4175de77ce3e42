/* The operations' `render` slots. */
#ifndef SEQ_OPS_RENDER_H
#define SEQ_OPS_RENDER_H

#include "ops/table.h"

typedef struct seq_value render_fn(struct service *service, const struct seq_field *result,
                                   struct job *job);

render_fn render_code, render_codes, render_number, render_nothing;
render_fn render_record, render_records, render_page, render_backends, render_token;

#endif
