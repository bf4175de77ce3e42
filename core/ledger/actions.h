/* The actions on a ledger. */
#ifndef SEQ_LEDGER_ACTIONS_H
#define SEQ_LEDGER_ACTIONS_H

#include "txn/action.h"

extern const struct action action_confirm, action_void, action_rewind;
extern const struct action action_ledger, action_ledger_export, action_audit, action_parse;

#endif
