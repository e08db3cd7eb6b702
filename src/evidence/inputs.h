/* The user's files that a protocol names: their hashes for the lock, and their copies. */
#ifndef EE_EVIDENCE_INPUTS_H
#define EE_EVIDENCE_INPUTS_H

#include "base/files.h"
#include "contract/facts.h"

/* A larger file is kept by its hash alone, as are the files past the total. */
enum {
    EE_STORED_FILE_LIMIT = 64 << 20,
    EE_STORED_TOTAL_LIMIT = 1 << 30
};

/* Where a result keeps the copies. An audit uses it as the base of the protocol's paths. */
#define EE_STORED_FILES "inputs/files"

/* Maps each file of `paths` to its "sha256", its "size" and whether it is "stored". A folder given
 * by its absolute path is one entry, with the digest of its listing. */
ee_status ee_inputs_hash(json_t **out, const json_t *paths, const ee_host *host);

/* A digest of the same files' sizes and times, which shows cheaply that none was touched. */
ee_status ee_inputs_stamp(ee_digest *out, const json_t *paths, const ee_host *host);

/* Copies the stored ones among `files` into a result, and checks the copies' hashes. */
ee_status ee_inputs_store(const char *folder, const json_t *files, const char *base);

#endif
