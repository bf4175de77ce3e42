/* The actions on sequences. */
#ifndef SEQ_SEQUENCE_ACTIONS_H
#define SEQ_SEQUENCE_ACTIONS_H

#include "txn/action.h"

extern const struct action action_draw, action_preview, action_reserve, action_give_back,
    action_note_use;
extern const struct action action_create, action_update, action_advance, action_delete;
extern const struct action action_limit;
extern const struct action action_page, action_info;

#endif
