#include "common/replies.h"

#include "common/pacer.h"
#include "common/text.h"

enum {
    SPARE_SLOTS = 32 /* kept for the next commands, to save an allocation on each */
};

void replies_init(struct replies *replies, const struct seq_host *host, const struct writer *writer,
                  void *owner)
{
    *replies = (struct replies){
        .host = host, .writer = writer, .owner = owner, .output = g_string_new(NULL)};
}

static void count_text(struct slot *slot)
{
    const struct seq_host *host = slot->replies->host;
    host->count_unsent(host, (int64_t)(slot->text->len - slot->counted));
    slot->counted = slot->text->len;
}

static void drop_text(struct slot *slot)
{
    const struct seq_host *host = slot->replies->host;
    host->count_unsent(host, -(int64_t)slot->counted);
    g_string_free(g_steal_pointer(&slot->text), TRUE);
}

void replies_clear(struct replies *replies)
{
    for (GList *link; (link = g_queue_pop_head_link(&replies->slots));) {
        struct slot *slot = link->data;
        if (slot->text)
            drop_text(slot);
        if (slot->codes)
            replies->host->codes_free(slot->codes);
        g_free(slot);
    }
    for (GList *link; (link = g_queue_pop_head_link(&replies->spare));)
        g_free(link->data);
    g_string_free(replies->output, TRUE);
}

struct slot *replies_reserve(struct replies *replies, int style)
{
    struct slot *slot =
        replies->spare.head ? g_queue_pop_head_link(&replies->spare)->data : g_new(struct slot, 1);
    *slot = (struct slot){.link.data = slot, .replies = replies, .style = style};
    g_queue_push_tail_link(&replies->slots, &slot->link);
    return slot;
}

/* Moves to the output all that no longer waits behind another reply. */
static void release_ready(struct replies *replies)
{
    while (replies->slots.head) {
        struct slot *slot = replies->slots.head->data;
        if (slot->text) {
            append_bytes(replies->output, slot->text->str, slot->text->len);
            drop_text(slot);
        }
        if (!slot->ready || slot->codes)
            return;
        replies->owed -= slot->owed;
        g_queue_pop_head_link(&replies->slots);
        if (replies->spare.length < SPARE_SLOTS)
            g_queue_push_head_link(&replies->spare, &slot->link);
        else
            g_free(slot);
    }
}

void slot_fill(struct slot *slot, const struct seq_reply *reply)
{
    struct replies *replies = slot->replies;
    if (replies->slots.head != &slot->link)
        slot->text = g_string_new(NULL);
    replies->writer->reply(slot->text ? slot->text : replies->output, replies->host, slot->style,
                           slot->shape, reply);
    if (slot->text)
        count_text(slot);
    slot->codes = reply->codes;
    slot->ready = true;
    release_ready(replies);
}

GString *replies_append(struct replies *replies)
{
    if (!replies->slots.head)
        return replies->output;
    struct slot *slot = replies_reserve(replies, 0);
    slot->ready = true;
    return slot->text = g_string_new(NULL);
}

void replies_count_appended(struct replies *replies)
{
    struct slot *slot = replies->slots.tail ? replies->slots.tail->data : NULL;
    if (!slot || !slot->text || slot->owed > 0)
        return;
    replies->owed += slot->owed = slot->text->len + sizeof *slot;
    count_text(slot);
}

bool replies_have_codes(const struct replies *replies)
{
    return replies->slots.head && ((const struct slot *)replies->slots.head->data)->codes;
}

void replies_write_piece(struct replies *replies)
{
    struct slot *slot = replies->slots.head->data;
    for (size_t end = replies->output->len + PIECE_SIZE; replies->output->len < end;) {
        const char *code = replies->host->codes_next(slot->codes);
        replies->writer->code(replies->output, slot->style, code);
        if (!code) {
            replies->host->codes_free(g_steal_pointer(&slot->codes));
            release_ready(replies);
            return;
        }
    }
}
