/* A protocol, and after its first zero byte one --set. */
#include "claims/claims.h"
#include "load/load.h"
#include "studies/studies.h"

/* A protocol that was accepted must be one that can be judged. */
static void judge_blank_result(const ee_protocol *protocol) {
    EE_AUTO(ee_tally_free) ee_tally tally = {0};
    EE_AUTO(ee_judged_claims_free) ee_judged_claims claims = {0};
    if (ee_cell_count(protocol) < 1000 && ee_tally_open(&tally, protocol, NULL) == EE_OK &&
        ee_claims_judge(&claims, &(ee_judging){&tally}) != EE_OK) {
        __builtin_trap();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_buffer_add(&text, data, size);
    const char *source = ee_buffer_string(&text);
    const size_t length = strlen(source);
    json_auto_t *overrides = length < size ? json_pack("[s]", source + length + 1) : NULL;
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    const ee_status status = ee_protocol_read(&protocol, source, length,
                                              &(ee_protocol_source){"fuzz", overrides, ee_studies});
    if (status == EE_OK) {
        judge_blank_result(protocol);
    } else if (status != EE_BAD_INPUT) {
        __builtin_trap();
    }
    return 0;
}
