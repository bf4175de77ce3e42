/*
 * What codes look like and which of them a row counts as having printed, worked out by brute force
 * and with nothing of the core. All text is ASCII, and every result lasts for good.
 */
#ifndef SEQ_SIMULATOR_MODEL_H
#define SEQ_SIMULATOR_MODEL_H

#include "call.h"

/* Reads a day such as 2011-01-10. */
GDate model_date(const char *day);

/* Fills a pattern's date fields and its {v}. Of {n:WIDTH} it leaves {n}, and it leaves a check. */
const char *model_form(const char *pattern, const GDate *date, const char *variable);

/* The form of a row's codes: its prefix, with {n} at the end unless it has one. */
const char *model_form_of_row(const char *prefix);

const char *model_print(const char *form, int64_t width, int64_t number);

/* Whether some number from 1 to `reached` prints as `code`, on some real date. */
bool model_covers(const char *form, int64_t width, int64_t reached, const char *code);

#endif
