/* Receipts: an append-only chain of JSON objects, for what a replay cannot make again. Anyone can
 * check its hashes; the holder of its key can also check who wrote it.
 * docs/reference/seal-formats.md gives the format. */
#ifndef EE_EVIDENCE_RECEIPTS_H
#define EE_EVIDENCE_RECEIPTS_H

#include "base/files.h"
#include "base/json.h"

enum {
    EE_RECEIPT_LIMIT = 1 << 20 /* bytes of one body */
};

#define EE_RECEIPTS_KEY "receipts.key"

/* The private folder beside a result folder: DIR.authority. */
ee_status ee_authority_path(ee_path *out, const char *result_folder);
/* Reads the key there. It is made first if there is none; processes may race to do so. */
ee_status ee_receipts_key_ensure(ee_digest *key, const char *result_folder);
/* Reads the key if it is there. */
ee_status ee_receipts_key_find(ee_digest *key, bool *found, const char *result_folder);

typedef struct ee_chain {
    const char *path;
    const char *name;     /* starts the hashes, so that one chain cannot stand in for another */
    const ee_digest *key; /* a reader may have none */
} ee_chain;

/* The head does not depend on the key. Only a head kept elsewhere shows a chain to be whole. */
typedef struct ee_chain_summary {
    ee_digest head;
    uint64_t count;
    uint64_t size; /* in bytes */
    bool authenticated;
} ee_chain_summary;

/* Checks a whole chain, and calls `visit`, unless it is NULL, with each body. Refuses, as
 * EE_BAD_EVIDENCE, receipt_malformed, receipt_too_large, receipt_chain_broken, receipt_torn and,
 * given a key, receipt_forged. `out` may be NULL. */
typedef ee_status ee_receipt_visit(void *context, const json_t *body);
ee_status ee_receipts_read(ee_chain_summary *out, const ee_chain *chain, ee_receipt_visit *visit,
                           void *context);

/* The same for a chain that is still being written, whose torn last line is passed over. */
ee_status ee_receipts_read_so_far(const ee_chain *chain, ee_receipt_visit *visit, void *context);

/* A writer. It starts zeroed, and one thread uses it at a time. */
typedef struct ee_receipts {
    ee_chain_summary summary;
    int descriptor;
    bool open;
    ee_digest key;
    ee_path path;
} ee_receipts;

/* Starts a chain, or checks the one that is there, drops a torn last line, and goes on with it. */
ee_status ee_receipts_open(ee_receipts *writer, const ee_chain *chain);
/* `body` is an object; NULL is out_of_memory. One that no reader would take is refused as
 * EE_BAD_INPUT. A failure leaves the chain as it was. */
ee_status ee_receipts_add(ee_receipts *writer, const json_t *body);
/* An added receipt outlives the process; after this it outlives a power cut too. */
ee_status ee_receipts_sync(ee_receipts *writer);
void ee_receipts_close(ee_receipts *writer);

#endif
