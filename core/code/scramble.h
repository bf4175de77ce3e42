/* A keyed permutation of a range of numbers: FF1, as in NIST SP 800-38G. Any thread. */
#ifndef SEQ_CODE_SCRAMBLE_H
#define SEQ_CODE_SCRAMBLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* FF1 needs a domain of at least this size. */
#define SCRAMBLE_CODES_MIN 1000000

/*
 * Permutes the numbers from 1 to `largest`, or undoes that. The key is the first half of the
 * SHA-256 of `secret`. Printed codes depend on all of this, so it must never change.
 */
int64_t scramble(const char *secret, int64_t largest, int64_t number, bool undoes);

/* A numeral string as FF1 splits it. Each half must stay below 2 to the 63rd. */
struct ff1_text {
    unsigned radix;
    unsigned length;
    uint64_t left; /* the first length / 2 numerals */
    uint64_t right;
};

/* The cipher itself, with AES-128 and a tweak of at most 16 bytes. */
void ff1(const uint8_t key[16], const uint8_t *tweak, size_t tweak_length, struct ff1_text *text,
         bool decrypts);

#endif
