/* What holds for every scanner of commands. */
#ifndef SEQ_FUZZ_SCANNING_H
#define SEQ_FUZZ_SCANNING_H

#include "common/words.h"

/* Reads `input` as a connection would, and hands each whole command, with its bytes, to `check`. */
void check_stream(scan_fn *scan, const char *input, size_t length,
                  void (*check)(const struct words *words, const char *bytes, size_t length));

#endif
