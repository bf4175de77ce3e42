/* Counts successful requests and their latencies, in constant memory. */
#ifndef BENCH_TALLY_H
#define BENCH_TALLY_H

#include <stdint.h>

/* Each doubling of the latency is cut into this many buckets, so a percentile is within 1%. */
enum {
    TALLY_STEP_BITS = 7,
    TALLY_STEPS = 1 << TALLY_STEP_BITS
};

#define TALLY_NS_PER_SECOND 1e9

struct tally {
    uint64_t replies;
    uint64_t buckets[64 * TALLY_STEPS];
};

/* Nanoseconds on the monotonic clock. */
uint64_t tally_now(void);

void tally_add(struct tally *tally, uint64_t latency_ns);

/* Prints one JSON object: replies, seconds, p50_ms and p99_ms. */
void tally_print(const struct tally *tally, uint64_t elapsed_ns);

#endif
