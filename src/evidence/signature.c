#include "evidence/signature.h"

#include "base/files.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <unistd.h>

enum {
    FORMAT = 1,
    SIGNATURE_SIZE = 64,
    FILE_LIMIT = 1 << 16
};

static const char LABEL[] = "echoexam/v1/sign";

/* The label keeps a signature from being used for anything else that the key signs. */
typedef struct message {
    uint8_t bytes[sizeof LABEL + EE_DIGEST_SIZE];
} message;

static message message_of(const ee_digest *digest) {
    message text;
    memcpy(text.bytes, LABEL, sizeof LABEL);
    memcpy(text.bytes + sizeof LABEL, digest->bytes, EE_DIGEST_SIZE);
    return text;
}

/* OpenSSL's errors queue up for the thread, where a Python host's `ssl` would find them. */
static void free_key(EVP_PKEY **key) {
    EVP_PKEY_free(*key);
    ERR_clear_error();
}

static void free_stream(BIO **stream) {
    BIO_free(*stream);
}

static void free_context(EVP_MD_CTX **context) {
    EVP_MD_CTX_free(*context);
}

static ee_status fail_library(void) {
    return ee_fail(EE_LACKING, "ed25519_unavailable",
                   "OpenSSL cannot do Ed25519 here; check its providers and FIPS mode");
}

static bool public_part(ee_digest *out, const EVP_PKEY *key) {
    size_t size = sizeof out->bytes;
    return key && EVP_PKEY_is_a(key, "ED25519") &&
           EVP_PKEY_get_raw_public_key(key, out->bytes, &size) == 1;
}

static ee_status write_key(const char *path, const EVP_PKEY *key, bool private) {
    EE_AUTO(free_stream) BIO *stream = BIO_new(BIO_s_secmem());
    if (!stream || !(private ? PEM_write_bio_PrivateKey(stream, key, NULL, NULL, 0, NULL, NULL)
                             : PEM_write_bio_PUBKEY(stream, key))) {
        return fail_library();
    }
    char *text = NULL;
    const long size = BIO_get_mem_data(stream, &text);
    return ee_file_write(path, text, (size_t)size,
                         EE_WRITE_SYNC | (private ? EE_WRITE_PRIVATE : 0));
}

ee_status ee_key_generate(ee_digest *public_key, const char *path) {
    EE_AUTO(free_key) EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    if (!public_part(public_key, key)) {
        return fail_library();
    }
    EE_TRY(write_key(path, key, true));
    const ee_status status = write_key(ee_path_of("%s.pub", path).text, key, false);
    if (status != EE_OK) {
        unlink(path);
    }
    return status;
}

/* The empty passphrase keeps OpenSSL from asking for one on the terminal. */
static EVP_PKEY *parse_key(const ee_buffer *text, bool private) {
    EE_AUTO(free_stream) BIO *stream = BIO_new_mem_buf(text->data, (int)text->size);
    if (!stream) {
        return NULL;
    }
    return (private ? PEM_read_bio_PrivateKey : PEM_read_bio_PUBKEY)(stream, NULL, NULL, "");
}

static bool parse_hex(ee_digest *out, const char *text) {
    static const char space[] = " \t\r\n";
    text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    text += strspn(text, space);
    ee_hex digits = {{0}};
    const size_t length = strcspn(text, space);
    if (length != sizeof digits.text - 1 || text[length + strspn(text + length, space)]) {
        return false;
    }
    memcpy(digits.text, text, length);
    return ee_hex_decode(out->bytes, sizeof out->bytes, digits.text);
}

ee_status ee_key_read_public(ee_digest *out, const char *name) {
    if (parse_hex(out, name)) {
        return EE_OK;
    }
    if (!ee_path_exists(name)) {
        return ee_fail(EE_BAD_INPUT, "key_unreadable",
                       "%s is neither a file nor 64 hex digits; give the signer's KEY.pub", name);
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_file_read(&text, name, FILE_LIMIT));
    EE_AUTO(free_key) EVP_PKEY *key = parse_key(&text, false);
    if (!public_part(out, key) && !parse_hex(out, text.data)) {
        return ee_fail(EE_BAD_INPUT, "key_unreadable",
                       "%s holds no public Ed25519 key as PEM or hex; give the signer's KEY.pub",
                       name);
    }
    return EE_OK;
}

ee_status ee_sign(json_t **out, const char *private_path, const ee_digest *digest) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_file_read(&text, private_path, FILE_LIMIT));
    EE_AUTO(free_key) EVP_PKEY *key = parse_key(&text, true);
    OPENSSL_cleanse(text.data, text.size);
    ee_digest public_key;
    if (!public_part(&public_key, key)) {
        return ee_fail(EE_BAD_INPUT, "key_unreadable",
                       "%s holds no private Ed25519 key as PEM without a passphrase; make one with "
                       "`echoexam keygen`",
                       private_path);
    }
    const message signed_text = message_of(digest);
    uint8_t bytes[SIGNATURE_SIZE];
    size_t size = sizeof bytes;
    EE_AUTO(free_context) EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (!context || EVP_DigestSignInit(context, NULL, NULL, NULL, key) != 1 ||
        EVP_DigestSign(context, bytes, &size, signed_text.bytes, sizeof signed_text) != 1) {
        return fail_library();
    }
    char hex[2 * SIGNATURE_SIZE + 1];
    ee_hex_encode(hex, bytes, sizeof bytes);
    return ee_json_give(out, json_pack("{si ss so ss}", "format", FORMAT, "algorithm", "ed25519",
                                       "public_key", ee_json_hex(&public_key), "signature", hex));
}

ee_status ee_signature_verify(const json_t *signature, const ee_digest *digest,
                              const ee_digest *expected) {
    ee_digest signer;
    uint8_t bytes[SIGNATURE_SIZE];
    if (json_object_size(signature) != 4 || ee_json_int(signature, "format", 0) != FORMAT ||
        !ee_json_is(signature, "algorithm", "ed25519") ||
        !ee_hex_decode(&signer, sizeof signer, ee_json_text(signature, "public_key", NULL)) ||
        !ee_hex_decode(bytes, sizeof bytes, ee_json_text(signature, "signature", NULL))) {
        return ee_fail(EE_BAD_EVIDENCE, "signature_invalid",
                       "there is no Ed25519 signature of format %d; ask for a signed result",
                       FORMAT);
    }
    if (expected && !ee_digest_equal(expected, &signer)) {
        return ee_fail(EE_BAD_EVIDENCE, "signature_other_key",
                       "the signer's key is %s, not %s; check whose result this is",
                       ee_digest_hex(&signer).text, ee_digest_hex(expected).text);
    }
    EE_AUTO(free_key)
    EVP_PKEY *key =
        EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, signer.bytes, sizeof signer);
    EE_AUTO(free_context) EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (!key || !context || EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) != 1) {
        return fail_library();
    }
    const message signed_text = message_of(digest);
    if (EVP_DigestVerify(context, bytes, sizeof bytes, signed_text.bytes, sizeof signed_text) !=
        1) {
        return ee_fail(EE_BAD_EVIDENCE, "signature_invalid",
                       "the signature does not fit: the result changed after it was signed");
    }
    return EE_OK;
}
