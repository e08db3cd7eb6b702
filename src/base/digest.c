/* The SHA256_* calls need no allocation and cannot fail, where EVP costs more than the hash of a
 * small observation. OpenSSL 3 marks them as deprecated unless the 1.1 API is asked for. */
#define OPENSSL_API_COMPAT 10101

#include "base/digest.h"

#include <endian.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <sys/random.h>

void ee_hash_start(ee_hasher *hasher) {
    SHA256_Init(&hasher->context);
}

void ee_hash_start_labelled(ee_hasher *hasher, const char *label) {
    ee_hash_start(hasher);
    ee_hash_add(hasher, label, strlen(label) + 1);
}

void ee_hash_add(ee_hasher *hasher, const void *bytes, size_t size) {
    SHA256_Update(&hasher->context, bytes, size);
}

void ee_hash_add_u32be(ee_hasher *hasher, uint32_t value) {
    const uint32_t big = htobe32(value);
    ee_hash_add(hasher, &big, sizeof big);
}

ee_status ee_hash_chunk(void *counting_hasher, const void *bytes, size_t size) {
    ee_counting_hasher *self = counting_hasher;
    ee_hash_add(&self->hasher, bytes, size);
    self->size += size;
    return EE_OK;
}

ee_digest ee_hash_finish(ee_hasher *hasher) {
    ee_digest digest;
    SHA256_Final(digest.bytes, &hasher->context);
    return digest;
}

ee_digest ee_sha256(const void *bytes, size_t size) {
    ee_hasher hasher;
    ee_hash_start(&hasher);
    ee_hash_add(&hasher, bytes, size);
    return ee_hash_finish(&hasher);
}

ee_status ee_hmac_sha256(ee_digest *out, const void *key, size_t key_size, const void *bytes,
                         size_t size) {
    return HMAC(EVP_sha256(), key, (int)key_size, bytes, size, out->bytes, NULL) ? EE_OK
                                                                                 : ee_fail_memory();
}

uint64_t ee_digest_u64(const ee_digest *digest) {
    uint64_t big;
    memcpy(&big, digest->bytes, sizeof big);
    return be64toh(big);
}

bool ee_digest_equal(const ee_digest *a, const ee_digest *b) {
    return CRYPTO_memcmp(a->bytes, b->bytes, EE_DIGEST_SIZE) == 0;
}

ee_hex ee_digest_hex(const ee_digest *digest) {
    ee_hex hex;
    ee_hex_encode(hex.text, digest->bytes, EE_DIGEST_SIZE);
    return hex;
}

void ee_hex_encode(char *out, const void *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    const uint8_t *in = bytes;
    for (size_t i = 0; i < size; i++) {
        out[2 * i] = digits[in[i] >> 4];
        out[2 * i + 1] = digits[in[i] & 15];
    }
    out[2 * size] = '\0';
}

bool ee_hex_decode(void *out, size_t size, const char *text) {
    if (!text || strlen(text) != 2 * size) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        const int high = OPENSSL_hexchar2int((unsigned char)text[2 * i]);
        const int low = OPENSSL_hexchar2int((unsigned char)text[2 * i + 1]);
        if (high < 0 || low < 0) {
            return false;
        }
        ((uint8_t *)out)[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}

static size_t base64_length(size_t size) {
    return (size + 2) / 3 * 4;
}

void ee_base64_encode(ee_buffer *out, const void *bytes, size_t size) {
    char *end = ee_buffer_reserve(out, base64_length(size));
    if (end) {
        out->size += (size_t)EVP_EncodeBlock((unsigned char *)end, bytes, (int)size);
    }
}

bool ee_base64_decode(void *out, size_t size, const char *text, size_t length) {
    if (length != base64_length(size)) {
        return false;
    }
    /* OpenSSL writes whole groups of three, so a padded last group goes through `tail`. */
    const size_t groups = size / 3;
    const size_t rest = size % 3;
    const unsigned char *in = (const unsigned char *)text;
    if (memchr(text, '=', length) != (rest ? text + 4 * groups + rest + 1 : NULL) ||
        (groups && EVP_DecodeBlock(out, in, (int)(4 * groups)) != (int)(3 * groups))) {
        return false;
    }
    if (rest) {
        unsigned char tail[3];
        if (text[length - 1] != '=' || EVP_DecodeBlock(tail, in + 4 * groups, 4) != 3) {
            return false;
        }
        memcpy((char *)out + 3 * groups, tail, rest);
    }
    return true;
}

ee_status ee_random_secret(void *out, size_t size) {
    return getrandom(out, size, 0) == (ssize_t)size ? EE_OK : ee_fail_errno("read", "random bytes");
}
