/*
 * A nondeterministic automaton that reads the texts which a pattern or a glob stands for. Each
 * function lowers `budget` by its steps, and gives up once that is spent. Pure.
 */
#ifndef SEQ_CONFIG_AUTOMATON_H
#define SEQ_CONFIG_AUTOMATON_H

#include "config/series.h"

typedef struct automaton Automaton; /* the name that g_autoptr() needs */

/* These read a series' codes at a width, the prefixes of its rows, and what a glob matches. */
struct automaton *automaton_of_codes(const struct series *series, int64_t width, int64_t *budget);
struct automaton *automaton_of_prefixes(const struct series *series, int64_t *budget);
struct automaton *automaton_of_glob(const char *glob, int64_t *budget);
void automaton_free(struct automaton *automaton);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Automaton, automaton_free)

/*
 * Whether one text takes both to their ends. If they are the same object, it must do so along two
 * paths that read it as different pieces. False once the budget is spent.
 */
bool automaton_meets(const struct automaton *one, const struct automaton *other, int64_t *budget);

#endif
