/* Reads the input as a chain. No fuzzer can guess a hash, so the input's lines are also chained
 * as bodies, which takes them through to the ledger's rules. */
#include "llm/ledger.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void audit(const void *bytes, size_t size) {
    EE_AUTO(ee_close) int file = memfd_create("chain", 0);
    if (ee_write_all(file, bytes, size, "chain") != EE_OK) {
        abort();
    }
    const ee_path path = ee_path_of("/proc/self/fd/%d", file);
    /* The budget and the name of tests/samples/ledger.jsonl. */
    json_auto_t *model = json_pack("{si si si si}", "input_tokens", 10, "output_tokens", 4,
                                   "episode_tokens", 18, "episode_calls", 4);
    const ee_ledger_setup setup = {{path.text, "calls"}, model, .replay = true};
    EE_AUTO(ee_accounts_free) ee_accounts accounts = {model};
    const ee_status status = ee_ledger_audit(&accounts, &setup.chain);
    EE_AUTO(ee_ledger_close) ee_ledger *ledger = NULL;
    if (status == EE_OK ? ee_ledger_open(&ledger, &setup) != EE_OK : status != EE_BAD_EVIDENCE) {
        abort();
    }
}

static void chain_lines(ee_buffer *out, const char *at, const char *end) {
    static const char marker[] = "\"body\":";
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "echoexam/v1/receipts");
    ee_hash_add(&hasher, "calls", strlen("calls"));
    ee_digest head = ee_hash_finish(&hasher);
    for (const char *stop; at < end && (stop = memchr(at, '\n', (size_t)(end - at)));
         at = stop + 1) {
        const char *found = memmem(at, (size_t)(stop - at), marker, strlen(marker));
        const char *body = found ? found + strlen(marker) : at;
        const size_t size = (size_t)(stop - body) - (found && body < stop);
        ee_hash_start_labelled(&hasher, "echoexam/v1/receipt");
        ee_hash_add(&hasher, &head, sizeof head);
        ee_hash_add(&hasher, body, size);
        head = ee_hash_finish(&hasher);
        const ee_hex hex = ee_digest_hex(&head);
        ee_buffer_printf(out, "{\"v\":1,\"hash\":\"%s\",\"mac\":\"%s\",\"body\":", hex.text,
                         hex.text);
        ee_buffer_add(out, body, size);
        ee_buffer_text(out, "}\n");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    audit(data, size);
    EE_AUTO(ee_buffer_free) ee_buffer chained = {0};
    chain_lines(&chained, (const char *)data, (const char *)data + size);
    audit(chained.data, chained.size);
    return 0;
}
