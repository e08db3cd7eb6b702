#include "evidence/secret.h"

enum {
    FILE_LIMIT = 256
};

ee_status ee_secret_write(const char *path, const ee_digest *secret) {
    ee_hex line = ee_digest_hex(secret);
    line.text[sizeof line.text - 1] = '\n';
    return ee_file_write(path, line.text, sizeof line.text, EE_WRITE_SYNC | EE_WRITE_PRIVATE);
}

ee_status ee_secret_read(ee_digest *out, const char *path, const char *code) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_file_read(&text, path, FILE_LIMIT));
    ee_buffer_resize(&text, strcspn(text.data, "\r\n"));
    if (!ee_hex_decode(out->bytes, sizeof out->bytes, text.data)) {
        return ee_fail(EE_BAD_EVIDENCE, code,
                       "%s does not hold 64 hex digits; restore it from a copy", path);
    }
    return EE_OK;
}
