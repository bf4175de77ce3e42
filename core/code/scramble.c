#include "code/scramble.h"

#include <glib.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

enum {
    BLOCK = 16,
    ROUNDS = 10,
    KEYS_KEPT = 4, /* the overlap guard goes back and forth between a row and its neighbours */
};

__extension__ typedef unsigned __int128 uint128;

static EVP_CIPHER_CTX *aes_new(const uint8_t key[BLOCK])
{
    EVP_CIPHER_CTX *aes = EVP_CIPHER_CTX_new();
    if (!aes || EVP_EncryptInit_ex(aes, EVP_aes_128_ecb(), NULL, key, NULL) != 1)
        g_error("OpenSSL offers no AES");
    return aes;
}

/* One step of a CBC-MAC. */
static void absorb(EVP_CIPHER_CTX *aes, uint8_t mac[BLOCK], const uint8_t *block)
{
    int length = 0;
    for (size_t i = 0; i < BLOCK; i++)
        mac[i] ^= block[i];
    EVP_EncryptUpdate(aes, mac, &length, mac, BLOCK);
}

static void put_number(uint8_t *bytes, size_t count, uint64_t number)
{
    for (; count-- > 0; number >>= 8)
        bytes[count] = (uint8_t)number;
}

static uint64_t power(unsigned radix, unsigned exponent)
{
    uint64_t result = 1;
    while (exponent-- > 0)
        result *= radix;
    return result;
}

/* The short names are those of the standard. */
static void feistel(EVP_CIPHER_CTX *aes, const uint8_t *tweak, size_t t, struct ff1_text *text,
                    bool decrypts)
{
    unsigned u = text->length / 2;
    const uint64_t moduli[] = {power(text->radix, u), power(text->radix, text->length - u)};
    size_t b = (g_bit_storage(moduli[1] - 1) + 7) / 8;
    size_t d = 4 * ((b + 3) / 4) + 4;

    uint8_t p[BLOCK] = {1, 2, 1, [6] = ROUNDS, [7] = (uint8_t)u};
    uint8_t after_p[BLOCK] = {0};
    put_number(p + 3, 3, text->radix);
    put_number(p + 8, 4, text->length);
    put_number(p + 12, 4, t);
    absorb(aes, after_p, p);

    uint8_t q[2 * BLOCK] = {0};
    size_t q_length = (t + 1 + b + BLOCK - 1) / BLOCK * BLOCK;
    if (t > 0)
        memcpy(q, tweak, t);
    for (unsigned step = 0; step < ROUNDS; step++) {
        unsigned round = decrypts ? ROUNDS - 1 - step : step;
        uint8_t r[BLOCK];
        q[q_length - b - 1] = (uint8_t)round;
        put_number(q + q_length - b, b, decrypts ? text->left : text->right);
        memcpy(r, after_p, BLOCK);
        for (size_t i = 0; i < q_length; i += BLOCK)
            absorb(aes, r, q + i);

        uint128 y = 0;
        for (size_t i = 0; i < d; i++)
            y = y << 8 | r[i];
        uint64_t modulus = moduli[round % 2];
        uint64_t shift = (uint64_t)(y % modulus);
        *text = decrypts ? (struct ff1_text){text->radix, text->length,
                                             (text->right + modulus - shift) % modulus, text->left}
                         : (struct ff1_text){text->radix, text->length, text->right,
                                             (text->left + shift) % modulus};
    }
}

void ff1(const uint8_t key[16], const uint8_t *tweak, size_t tweak_length, struct ff1_text *text,
         bool decrypts)
{
    EVP_CIPHER_CTX *aes = aes_new(key);
    feistel(aes, tweak, tweak_length, text, decrypts);
    EVP_CIPHER_CTX_free(aes);
}

/* Setting up a key takes longer than a code does, so each thread keeps its last few. */
struct keys {
    char *secrets[KEYS_KEPT];
    EVP_CIPHER_CTX *ciphers[KEYS_KEPT];
    size_t oldest;
};

static void free_keys(void *context)
{
    struct keys *keys = context;
    for (size_t i = 0; i < KEYS_KEPT; i++) {
        g_free(keys->secrets[i]);
        EVP_CIPHER_CTX_free(keys->ciphers[i]);
    }
    g_free(keys);
}

static EVP_CIPHER_CTX *cipher_for(const char *secret)
{
    static GPrivate of_thread = G_PRIVATE_INIT(free_keys);
    struct keys *keys = g_private_get(&of_thread);
    if (!keys)
        g_private_set(&of_thread, keys = g_new0(struct keys, 1));
    for (size_t i = 0; i < KEYS_KEPT; i++)
        if (g_strcmp0(keys->secrets[i], secret) == 0)
            return keys->ciphers[i];

    uint8_t digest[SHA256_DIGEST_LENGTH];
    size_t slot = keys->oldest++ % KEYS_KEPT;
    g_free(keys->secrets[slot]);
    EVP_CIPHER_CTX_free(keys->ciphers[slot]);
    keys->secrets[slot] = g_strdup(secret);
    return keys->ciphers[slot] = aes_new(SHA256((const uint8_t *)secret, strlen(secret), digest));
}

/*
 * FF1 permutes all numbers of as many bits. Repeating it until the result is in range permutes the
 * range.
 */
int64_t scramble(const char *secret, int64_t largest, int64_t number, bool undoes)
{
    if (number < 1 || number > largest)
        return number;
    EVP_CIPHER_CTX *aes = cipher_for(secret);
    unsigned bits = g_bit_storage((gulong)largest);
    unsigned right_bits = bits - bits / 2;
    struct ff1_text text = {2, bits, (uint64_t)number >> right_bits,
                            (uint64_t)number % power(2, right_bits)};
    do {
        feistel(aes, NULL, 0, &text, undoes);
        number = (int64_t)(text.left << right_bits | text.right);
    } while (number < 1 || number > largest);
    return number;
}
