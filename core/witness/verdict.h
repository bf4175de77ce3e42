/* Whether a database is the one that its witness expects, judged from the facts alone. Pure. */
#ifndef SEQ_WITNESS_VERDICT_H
#define SEQ_WITNESS_VERDICT_H

#include <stdbool.h>

/* "Here" is the address that this process uses for the database. */
struct facts {
    bool is_absent; /* there is no file, or it has no tables */
    bool is_copy;   /* its fingerprint is not the one that it recorded */
    bool is_held;

    bool known_here;      /* the witness has seen its identity here */
    bool known_elsewhere; /* or at another address */
    bool has_former;      /* it has seen another database at this address, or under this name */

    bool lacks_commit;           /* of those that the witness saw here */
    bool lacks_commit_elsewhere; /* of those that it saw at another address */
    bool below_mark;             /* a counter is lower than it was, and no edit explains that */
    bool behind_former;          /* a counter is lower than in the former database */
};

enum verdict {
    VERDICT_CURRENT,
    VERDICT_NEW,     /* the witness is to copy it, and it may be created if it is absent */
    VERDICT_MISSING, /* it must not be created, since its numbers would start again */
    VERDICT_BEHIND,  /* it is to be held until the witnesses have added their marks */
    VERDICT_FOREIGN, /* its original may still be in use, so only an operator can let it go on */
};

enum verdict verdict_of(const struct facts *facts);

#endif
