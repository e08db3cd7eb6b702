/* SHA-256, HMAC, hex and base64, from OpenSSL's libcrypto. */
#ifndef EE_BASE_DIGEST_H
#define EE_BASE_DIGEST_H

#include "base/buffer.h"

#include <openssl/sha.h>

enum {
    EE_DIGEST_SIZE = 32
};

typedef struct ee_digest {
    uint8_t bytes[EE_DIGEST_SIZE];
} ee_digest;

/* Lowercase hex. Returned by value, so ee_digest_hex(&d).text serves as an argument. */
typedef struct ee_hex {
    char text[2 * EE_DIGEST_SIZE + 1];
} ee_hex;

/* A running hash. It owns nothing and can be copied. */
typedef struct ee_hasher {
    SHA256_CTX context;
} ee_hasher;

void ee_hash_start(ee_hasher *hasher);
/* Starts with a label and its zero byte, which keeps our recipes apart. */
void ee_hash_start_labelled(ee_hasher *hasher, const char *label);
void ee_hash_add(ee_hasher *hasher, const void *bytes, size_t size);
/* Adds to two hashes, up to twice as fast if they have taken in as much as each other. */
void ee_hash_add_pair(ee_hasher *const hashers[2], const void *const bytes[2], size_t size);
void ee_hash_add_u32be(ee_hasher *hasher, uint32_t value);
ee_digest ee_hash_finish(ee_hasher *hasher);

/* Hashes and counts bytes that come in chunks. Start `hasher`, then pass the function as a sink. */
typedef struct ee_counting_hasher {
    ee_hasher hasher;
    uint64_t size;
} ee_counting_hasher;

ee_status ee_hash_chunk(void *counting_hasher, const void *bytes, size_t size);

ee_digest ee_sha256(const void *bytes, size_t size);
ee_status ee_hmac_sha256(ee_digest *out, const void *key, size_t key_size, const void *bytes,
                         size_t size);

/* The first 8 bytes, big-endian. */
uint64_t ee_digest_u64(const ee_digest *digest);
bool ee_digest_equal(const ee_digest *a, const ee_digest *b);
ee_hex ee_digest_hex(const ee_digest *digest);

/* `out` holds 2 * size + 1 characters. */
void ee_hex_encode(char *out, const void *bytes, size_t size);
/* True if `text` is exactly 2 * size hex digits. NULL is no hex. */
bool ee_hex_decode(void *out, size_t size, const char *text);

void ee_base64_encode(ee_buffer *out, const void *bytes, size_t size);
/* True if the `length` characters are the padded base64 of exactly `size` bytes. */
bool ee_base64_decode(void *out, size_t size, const char *text, size_t length);

/* Bytes from the system's generator, for secrets and keys. */
ee_status ee_random_secret(void *out, size_t size);

#endif
