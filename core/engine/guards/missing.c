#include "engine/guards/missing.h"

#include "base/error.h"

static bool is_known(struct engine *engine)
{
    struct arena arena = {0};
    struct witnessed by_name = {.backend = engine_backend(engine)->name};
    struct witnessed by_address = {.address = connection_address(engine_backend(engine), &arena)};
    struct witnessed found;
    witness_follow(engine->witness);
    bool known = witness_find_database(engine->witness, &by_name, &arena, &found) ||
                 witness_find_database(engine->witness, &by_address, &arena, &found);
    arena_clear(&arena);
    return known;
}

enum license missing_license(struct engine *engine)
{
    return engine_backend(engine)->create && !is_known(engine) ? MAY_CREATE : MAY_MIGRATE;
}

void missing_explain(struct engine *engine, struct seq_error *error)
{
    if (is_known(engine))
        error_set(error,
                  "%s, though the witness has seen this backend in use; put it back, or run "
                  "micro-seq recover to go on above the numbers given out, or recover --forget to "
                  "start again",
                  error->message);
    else if (!engine_backend(engine)->create)
        error_set(
            error,
            "%s, and create is false; put it back, or run micro-seq recover --forget to start anew",
            error->message);
}
