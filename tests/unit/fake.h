/* A driver that keeps rows in memory, and misbehaves to order. All its stores share one table. */
#ifndef SEQ_UNIT_FAKE_H
#define SEQ_UNIT_FAKE_H

#include <micro-seq/driver.h>

enum {
    FAKE_ROWS = 8
};

struct fake_table {
    struct seq_row rows[FAKE_ROWS];
    size_t count;
};

struct fake {
    struct fake_table table;
    int64_t commits;

    bool admits_no_isolation; /* says so in its traits */
    bool lacks_isolation;     /* says nothing, and lets a transaction miss what others commit */
    unsigned long pause;      /* microseconds after each read, for other threads to run */
    void (*rival)(void);      /* runs after each read, until it unsets itself */
    int fail_at;              /* the step, from 1, that ends in `failure` */
    enum seq_outcome failure;

    int steps;
    int open_transactions;
    int most_open_transactions;
};

/* Touch it only while no other thread uses a store. */
extern struct fake fake;
extern const struct seq_driver fake_driver;

/* Draws as another server would. */
void fake_draw(const char *prefix, int64_t size);

#endif
