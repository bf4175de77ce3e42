/* The replies that a connection is owed, kept in the order of its commands. Loop thread. */
#ifndef SEQ_COMMON_REPLIES_H
#define SEQ_COMMON_REPLIES_H

#include <micro-seq/plugin.h>

#include <glib.h>

/* How a protocol writes replies. A `style` is its own note on how to write one of them. */
struct writer {
    /* `shape` describes a success's value. Of a reply with `codes`, writes only the start. */
    void (*reply)(GString *out, const struct seq_host *host, int style,
                  const struct seq_field *shape, const struct seq_reply *reply);
    /* The next of those codes; or for NULL, the reply's end. */
    void (*code)(GString *out, int style, const char *code);
};

struct replies {
    const struct seq_host *host;
    const struct writer *writer;
    void *owner;
    GString *output; /* what can be sent now; the owner empties it */
    GQueue slots;    /* the replies that are not wholly in `output` yet */
    size_t owed;     /* their size, or an estimate */
    GQueue spare;
};

/* The place of one reply in the order. */
struct slot {
    GList link;
    struct replies *replies;
    const struct seq_field *shape; /* for the writer; the owner sets it */
    int style;
    size_t owed;
    bool ready;
    GString *text;           /* if it was ready before its turn */
    size_t counted;          /* how much of that the core has been told of */
    struct seq_codes *codes; /* those still to be written */
};

void replies_init(struct replies *replies, const struct seq_host *host, const struct writer *writer,
                  void *owner);
/* No slot may still be waiting for `slot_fill`. */
void replies_clear(struct replies *replies);

/* Keeps a place for a reply that comes later. */
struct slot *replies_reserve(struct replies *replies, int style);
/* Takes the reply's codes. The slot may be gone afterwards. */
void slot_fill(struct slot *slot, const struct seq_reply *reply);

/* Where to append a reply that is ready now. Valid until the next call. */
GString *replies_append(struct replies *replies);
/* Counts the last such reply, if it has to wait behind others. */
void replies_count_appended(struct replies *replies);

/* Whether the next reply is a long one, which reaches `output` only through the function below. */
bool replies_have_codes(const struct replies *replies);
void replies_write_piece(struct replies *replies);

#endif
