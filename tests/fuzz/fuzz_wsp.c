/* A .wsp file: what is accepted must come back as the same history. */
#include "agents/explorer/files.h"

#include <stdlib.h>

static void try_file(const ee_buffer *file) {
    EE_AUTO(ee_roles_free) ee_roles *roles = NULL;
    EE_AUTO(ee_roles_free) ee_roles *again = NULL;
    if (ee_roles_create(&roles) || ee_roles_create(&again) ||
        ee_wsp_read(roles, file->data, file->size, "input")) {
        return;
    }
    EE_AUTO(ee_buffer_free) ee_buffer bytes = {0};
    if (ee_wsp_write(roles, &bytes) || ee_wsp_read(again, bytes.data, bytes.size, "output") ||
        !ee_digest_equal(&roles->head, &again->head)) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EE_AUTO(ee_buffer_free) ee_buffer file = {0};
    ee_buffer_add(&file, data, size);
    try_file(&file);
    /* No mutation gets past the trailer by chance, so it is also tried with a true one. */
    if (file.size > EE_DIGEST_SIZE) {
        const ee_digest digest = ee_sha256(file.data, file.size - EE_DIGEST_SIZE);
        memcpy(file.data + file.size - EE_DIGEST_SIZE, digest.bytes, EE_DIGEST_SIZE);
        try_file(&file);
    }
    return 0;
}
