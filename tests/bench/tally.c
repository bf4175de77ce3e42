#include "tally.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

uint64_t tally_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * (uint64_t)TALLY_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void tally_add(struct tally *tally, uint64_t latency_ns)
{
    /* Like a floating-point number: the shift is the exponent, the top bits the mantissa. */
    uint64_t shift = (uint64_t)(63 - __builtin_clzll(latency_ns | TALLY_STEPS) - TALLY_STEP_BITS);
    tally->buckets[shift * TALLY_STEPS + (latency_ns >> shift)]++;
    tally->replies++;
}

static double percentile_ms(const struct tally *tally, uint64_t percent)
{
    uint64_t bucket = 0;
    uint64_t seen = tally->buckets[0];
    while (seen * 100 < tally->replies * percent)
        seen += tally->buckets[++bucket];
    uint64_t shift = bucket < TALLY_STEPS ? 0 : bucket / TALLY_STEPS - 1;
    return (double)((bucket - shift * TALLY_STEPS) << shift) / 1e6;
}

void tally_print(const struct tally *tally, uint64_t elapsed_ns)
{
    printf("{\"replies\": %" PRIu64 ", \"seconds\": %.6f, \"p50_ms\": %.4f, \"p99_ms\": %.4f}\n",
           tally->replies, (double)elapsed_ns / TALLY_NS_PER_SECOND, percentile_ms(tally, 50),
           percentile_ms(tally, 99));
}
