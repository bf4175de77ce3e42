/* Reading a Redis command: an array of bulk strings, or else a line of words. Pure. */
#ifndef SEQ_RESP_FRAME_H
#define SEQ_RESP_FRAME_H

#include "common/words.h"

scan_fn frame_scan;

#endif
