/* How a call ended: a status for the program and a message for the person. */
#ifndef MICRO_SEQ_STATUS_H
#define MICRO_SEQ_STATUS_H

#define SEQ_MUST_CHECK __attribute__((warn_unused_result))
#define SEQ_EXPORT __attribute__((visibility("default")))

/* The values are part of the ABI: new ones are appended. */
enum seq_status {
    SEQ_OK,
    SEQ_INVALID,
    SEQ_NO_VERSION,
    SEQ_NO_ID,
    SEQ_UNAUTHORIZED,
    SEQ_FORBIDDEN,
    SEQ_NOT_FOUND,
    SEQ_NO_ROUTE,
    SEQ_BAD_METHOD,
    SEQ_STALE_VERSION,
    SEQ_DUPLICATE,
    SEQ_CONTENTION, /* nothing was spent */
    SEQ_WOULD_REPEAT,
    SEQ_OVERLAP,
    SEQ_EXHAUSTED,
    SEQ_TOO_LARGE,
    SEQ_KEY_REUSED,
    SEQ_INTERNAL,
    SEQ_UNAVAILABLE,  /* nothing was spent */
    SEQ_BUSY,         /* nothing was spent */
    SEQ_UNCERTAIN,    /* numbers may be spent; none was handed out */
    SEQ_WITHDRAWN,    /* the number has been voided */
    SEQ_OUT_OF_ORDER, /* the date is before that of the sequence's latest draw */
};

/* Lives wherever the caller puts it and needs no freeing. Written only on failure. */
struct seq_error {
    char message[1024]; /* UTF-8 */
};

#endif
