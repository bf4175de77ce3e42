/*
 * A tenant's scope: the text in front of each prefix and series name that it stores. It is set off
 * by a control character, which no prefix can hold, so the engine keeps tenants apart without
 * knowing of them. The scope of no tenant is "". Pure.
 */
#ifndef SEQ_BASE_SCOPE_H
#define SEQ_BASE_SCOPE_H

#include "base/arena.h"

#include <stdbool.h>

#define SCOPE_MARK "\x1F"

/* `tenant` may be NULL. */
const char *scope_of_tenant(struct arena *arena, const char *tenant);

/* Returns `text` itself where the scope is "" or the text is NULL. */
const char *scope_add(struct arena *arena, const char *scope, const char *text);

/* These take a stored prefix or name apart. */
const char *unscoped(const char *stored);
const char *scope_of(struct arena *arena, const char *stored);
const char *scope_tenant(struct arena *arena, const char *stored); /* NULL if it has none */
bool scope_is(const char *stored, const char *scope);

/* The names of a scope lie between these two, of which `below` may be NULL for no bound. */
void scope_bounds(struct arena *arena, const char *scope, const char **after, const char **below);

/* Rewrite a message in place: without its scopes for a tenant, or as [tenant] for an operator. */
void scope_hide(char *message);
void scope_reveal(char *message);

#endif
