/* A long reply, made a piece at a time as its client reads. */
#ifndef SEQ_HTTP_PIECES_H
#define SEQ_HTTP_PIECES_H

#include "http/frontend.h"

enum piece {
    PIECE_MORE,
    PIECE_LAST,
    PIECE_FAILED,
};

struct source {
    /* Appends about PIECE_SIZE bytes of the body to `out`, which is empty. */
    enum piece (*read)(struct source *source, GString *out);
    void (*free)(struct source *source);
};

/* Answers 200 with the headers set so far, which give the length. Takes the source. */
void pieces_respond(const struct exchange *exchange, struct source *source);

/* The `make_piece` of the front end's pacer. */
void pieces_send_next(void *context);

#endif
