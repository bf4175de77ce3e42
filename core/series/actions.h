/* The actions on stored series and on tenants. */
#ifndef SEQ_SERIES_ACTIONS_H
#define SEQ_SERIES_ACTIONS_H

#include "txn/action.h"

extern const struct action action_define, action_undefine, action_series_fetch;
extern const struct action action_series_page, action_series_info, action_series_warnings;
extern const struct action action_tenants;

#endif
