/* A role memory's rows: what is accepted must come back as the same history. */
#include "agents/explorer/files.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EE_AUTO(ee_roles_free) ee_roles *roles = NULL;
    EE_AUTO(ee_roles_free) ee_roles *again = NULL;
    if (ee_roles_create(&roles) || ee_roles_create(&again) ||
        ee_jsonl_read(roles, (const char *)data, size, "input")) {
        return 0;
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    json_auto_t *rules = json_array();
    if (roles->base.methods->write(&roles->base, &text) ||
        ee_jsonl_read(again, text.data, text.size, "output") ||
        !ee_digest_equal(&roles->head, &again->head) || ee_roles_explain(roles, rules)) {
        abort();
    }
    return 0;
}
