/* The operations' `check` slots. Each returns false once it has failed the job. Pure. */
#ifndef SEQ_OPS_CHECKS_H
#define SEQ_OPS_CHECKS_H

#include "txn/job.h"

typedef bool check_fn(struct job *job);

check_fn check_draw, check_update, check_void, check_parse, check_advance, check_rewind,
    check_code_or_key, check_audit;
check_fn check_page, check_ledger, check_ledger_export, check_series_name, check_series_edit;

#endif
