#include "backend/cache.h"

#include "base/scope.h"
#include "config/config.h"
#include "sequence/actions.h"

enum {
    CACHED_PREFIXES = 10000,
    NOTED_USES = 8,
};

/* The `count` numbers after `after`. */
struct block {
    int64_t after;
    int64_t count;
    int64_t width;
};

/* What the database knows a series to have drawn from a row for. */
struct note {
    char *use;
    char *signature;
    struct day_text day;
};

struct stock {
    struct recent_node node;
    struct rule rule;
    struct block current;
    struct block spare; /* only if it could not be joined to the current one */
    int64_t id;         /* the row as the last reservation left it */
    int64_t version;
    struct jobs waiting;
    GSList *notes;    /* the newest first, and at most NOTED_USES */
    bool ordered;     /* a block, or the note of a use, is under way */
    bool no_prefetch; /* the last block was refused or cut short, so the next would be too */
    bool bypass;      /* the row has limits or a ledger, or is stored under another spelling */
};

static void free_note(void *item)
{
    struct note *note = item;
    g_free(note->use);
    g_free(note->signature);
    g_free(note);
}

static void free_stock(void *item)
{
    struct stock *stock = item;
    g_clear_slist(&stock->notes, free_note);
    g_free(stock);
}

void cache_init(struct cache *cache, int64_t patience)
{
    *cache = (struct cache){.lock = PTHREAD_MUTEX_INITIALIZER, .patience = patience};
    recent_init(&cache->stocks, free_stock);
}

void cache_clear(struct cache *cache)
{
    recent_clear(&cache->stocks);
}

bool cache_applies(const struct job *job)
{
    return job->action->draws && job->rule.cache > 0 && job->cacheable && job->ask.draw.count > 0;
}

static struct job *new_job(const struct cache *cache, const struct stock *stock,
                           const struct action *action, struct cache_moves *moves)
{
    struct job *job = g_new(struct job, 1);
    job_init(job, action);
    job->rule = stock->rule;
    job->has_rule = true;
    job->ask.prefix = arena_strdup(&job->arena, stock->node.key);
    job->scope = scope_of(&job->arena, job->ask.prefix);
    job->deadline = clock_now() + cache->patience;
    jobs_push(&moves->to_queue, job);
    return job;
}

/* Whether the database knows that the job's series draws from this row for the job's day. */
static bool is_noted(const struct stock *stock, const struct job *job)
{
    for (const GSList *each = job->member ? stock->notes : NULL; each; each = each->next) {
        const struct note *note = each->data;
        if (strcmp(note->day.text, job->terms.day.text) == 0 &&
            strcmp(note->use, job->member->use) == 0 &&
            strcmp(note->signature, job->member->signature) == 0)
            return true;
    }
    return !job->member;
}

static void add_note(struct stock *stock, const struct job *job)
{
    struct note note = {g_strdup(job->member->use), g_strdup(job->member->signature),
                        job->terms.day};
    stock->notes = g_slist_prepend(stock->notes, g_memdup2(&note, sizeof note));
    GSList *last = g_slist_nth(stock->notes, NOTED_USES - 1);
    if (last)
        g_clear_slist(&last->next, free_note);
}

/* A draw on the terms of `cause`: all that the cacheable parameters can say. */
static struct job *new_draw(const struct cache *cache, const struct stock *stock,
                            const struct action *action, const struct job *cause,
                            struct cache_moves *moves)
{
    struct job *job = new_job(cache, stock, action, moves);
    struct arena *arena = &job->arena;
    job->file = config_hold(cause->file);
    job->ask.draw.count = 0;
    job->ask.draw.length = cause->ask.draw.length;
    job->ask.series = arena_strdup(arena, cause->ask.series);
    job->ask.seq_name = arena_strdup(arena, cause->ask.seq_name);
    job->caller.name = arena_strdup(arena, cause->caller.name);
    job->caller.match = arena_strdup(arena, cause->caller.match);
    job->caller.tenant = arena_strdup(arena, cause->caller.tenant);
    job->member = member_copy(arena, cause->member);
    job->terms.form = code_form_of(arena, job->ask.prefix, cause->terms.form.width);
    job->terms.start = cause->terms.start;
    job->terms.day = cause->terms.day;
    job->terms.today = cause->terms.today;
    job->terms.prefix_as_seen = arena_strdup(arena, cause->terms.prefix_as_seen);
    return job;
}

static void order_block(const struct cache *cache, struct stock *stock, const struct job *cause,
                        struct cache_moves *moves)
{
    int64_t wanted = 0;
    FOR_EACH_JOB (job, &stock->waiting)
        wanted += job->ask.draw.count;

    struct job *job = new_draw(cache, stock, &action_reserve, cause, moves);
    job->ask.draw.count = MAX(stock->rule.cache, wanted);

    /* A block too short for the first in line would only be spent for nothing. */
    const struct job *first = stock->waiting.first;
    job->ask.draw.fewest = first ? MAX(first->ask.draw.count - stock->current.count, 1) : 1;
    job->deadline = first ? first->deadline : job->deadline;
    stock->ordered = true;
}

/* For the first in line, which cannot be served yet. */
static void order_for_first(const struct cache *cache, struct stock *stock,
                            struct cache_moves *moves)
{
    const struct job *first = stock->waiting.first;
    if (is_noted(stock, first) || stock->current.count < first->ask.draw.count) {
        order_block(cache, stock, first, moves);
        return;
    }
    new_draw(cache, stock, &action_note_use, first, moves)->deadline = first->deadline;
    stock->ordered = true;
}

static void prefetch(const struct cache *cache, struct stock *stock, const struct job *cause,
                     struct cache_moves *moves)
{
    if (!stock->ordered && !stock->no_prefetch && stock->spare.count == 0 &&
        stock->current.count <= stock->rule.cache / 2)
        order_block(cache, stock, cause, moves);
}

static void answer_from(const struct block *block, struct job *job)
{
    job->answer = (struct answer){
        .form = {job->terms.form.head, job->terms.form.tail, block->width, job->terms.form.counter},
        .first = block->after + 1,
        .count = job->ask.draw.count};
}

/* Codes must rise and be consecutive, so a remainder that is too short is skipped. */
static bool take(struct stock *stock, struct job *job)
{
    if (stock->current.count < job->ask.draw.count && stock->spare.count > 0) {
        stock->current = stock->spare;
        stock->spare.count = 0;
    }
    if (stock->current.count < job->ask.draw.count)
        return false;
    answer_from(&stock->current, job);
    stock->current.after += job->ask.draw.count;
    stock->current.count -= job->ask.draw.count;
    return true;
}

static void remove_stock(struct cache *cache, struct stock *stock, struct cache_moves *moves)
{
    const struct block *top = stock->spare.count > 0 ? &stock->spare : &stock->current;
    if (top->count > 0) {
        struct job *job = new_job(cache, stock, &action_give_back, moves);
        job->ask.id = stock->id;
        job->ask.edit.version = stock->version;
        job->ask.edit.sequence = top->after + top->count;
        job->ask.edit.unused = top->count;
    }
    recent_remove(&cache->stocks, &stock->node);
}

/* Returns NULL if the cache is full of stocks that wait for a block. */
static struct stock *find_or_add(struct cache *cache, const struct job *job,
                                 struct cache_moves *moves)
{
    struct stock *stock = recent_find(&cache->stocks, job->ask.prefix);
    if (stock)
        return stock;
    if (cache->stocks.order.length >= CACHED_PREFIXES) {
        struct stock *oldest = g_queue_peek_head(&cache->stocks.order);
        if (oldest->ordered)
            return NULL;
        remove_stock(cache, oldest, moves);
    }
    stock = g_new0(struct stock, 1);
    stock->rule = job->rule;
    recent_add(&cache->stocks, job->ask.prefix, &stock->node);
    return stock;
}

void cache_draw(struct cache *cache, struct job *job, struct cache_moves *moves)
{
    pthread_mutex_lock(&cache->lock);
    struct stock *stock = find_or_add(cache, job, moves);
    if (!stock || stock->bypass) {
        jobs_push(&moves->to_queue, job);
    } else if (!stock->waiting.first && is_noted(stock, job) && take(stock, job)) {
        jobs_push(&moves->answered, job);
        prefetch(cache, stock, job, moves);
    } else {
        jobs_push(&stock->waiting, job);
        if (!stock->ordered)
            order_for_first(cache, stock, moves);
    }
    pthread_mutex_unlock(&cache->lock);
}

bool cache_peek(struct cache *cache, struct job *job)
{
    pthread_mutex_lock(&cache->lock);
    const struct stock *stock = recent_find(&cache->stocks, job->ask.prefix);
    bool in_stock = stock && stock->current.count + stock->spare.count > 0;
    if (in_stock)
        answer_from(stock->current.count > 0 ? &stock->current : &stock->spare, job);
    pthread_mutex_unlock(&cache->lock);
    return in_stock;
}

/* There is no spare block while one is under way. */
static void add_block(struct stock *stock, const struct answer *answer)
{
    struct block block = {answer->first - 1, answer->count, answer->form.width};
    const struct seq_row *row = &((const struct row_view *)answer->views)->row;
    struct block *current = &stock->current;
    /*
     * Whoever wrote the row between the two may rely on the first being spent, so it must not go
     * back.
     */
    if (current->after + current->count == block.after && current->width == block.width &&
        row->version - 1 == stock->version)
        current->count += block.count;
    else
        *(current->count > 0 ? &stock->spare : current) = block;
    stock->id = row->id;
    stock->version = row->version;
}

static void serve_waiting(struct cache *cache, struct stock *stock, const struct answer *answer,
                          struct cache_moves *moves)
{
    for (struct job *job; (job = stock->waiting.first);) {
        if (!is_noted(stock, job) || !take(stock, job)) {
            if (answer->status == SEQ_OK) {
                order_for_first(cache, stock, moves);
                return;
            }
            /* These depend on what each draw asks for, so each is judged by itself. */
            if (answer->status == SEQ_OVERLAP || answer->status == SEQ_EXHAUSTED ||
                answer->status == SEQ_INVALID) {
                jobs_append(&moves->to_queue, &stock->waiting);
                return;
            }
            job_fail(job, answer->status, "%s", answer->message);
        }
        jobs_push(&moves->answered, jobs_pop(&stock->waiting));
    }
}

static void receive_order(struct cache *cache, const struct job *order, struct cache_moves *moves)
{
    const struct answer *answer = &order->answer;
    struct stock *stock = recent_find(&cache->stocks, order->ask.prefix);
    bool failed = answer->status != SEQ_OK;
    stock->ordered = false;
    if (order->action == &action_reserve) {
        stock->no_prefetch = failed || answer->count < order->ask.draw.count;
        stock->bypass = !failed && answer->count == 0;
        if (!failed && !stock->bypass)
            add_block(stock, answer);
    }
    if (!failed && !is_noted(stock, order))
        add_note(stock, order);
    if (stock->bypass)
        jobs_append(&moves->to_queue, &stock->waiting);
    serve_waiting(cache, stock, answer, moves);
}

void cache_receive(struct cache *cache, struct job *job, struct cache_moves *moves)
{
    if (job->action != &action_give_back) {
        pthread_mutex_lock(&cache->lock);
        receive_order(cache, job, moves);
        pthread_mutex_unlock(&cache->lock);
    }
    job_clear(job);
    g_free(job);
}

static void drop(void *item, void *context G_GNUC_UNUSED)
{
    struct stock *stock = item;
    stock->current = stock->spare = (struct block){0};
    stock->bypass = false;
    g_clear_slist(&stock->notes, free_note);
}

void cache_drop(struct cache *cache, const char *prefix)
{
    pthread_mutex_lock(&cache->lock);
    struct stock *stock = prefix ? recent_find(&cache->stocks, prefix) : NULL;
    if (stock)
        drop(stock, NULL);
    else if (!prefix)
        g_queue_foreach(&cache->stocks.order, drop, NULL);
    pthread_mutex_unlock(&cache->lock);
}

void cache_give_back(struct cache *cache, struct cache_moves *moves)
{
    pthread_mutex_lock(&cache->lock);
    for (GList *each = cache->stocks.order.head, *next; each; each = next) {
        struct stock *stock = each->data;
        next = each->next;
        if (!stock->ordered)
            remove_stock(cache, stock, moves);
    }
    pthread_mutex_unlock(&cache->lock);
}
