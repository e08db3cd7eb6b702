/* The documents of a campaign under study/. Each is a function of the protocol, the receipts and
 * the traces, so a resume and an audit make it again and compare. */
#ifndef EE_STUDIES_DREAM_RECORDS_H
#define EE_STUDIES_DREAM_RECORDS_H

#include "base/files.h"
#include "base/json.h"

typedef enum ee_dream_record {
    EE_RECORD_SELECTION,
    EE_RECORD_VERSION,
    EE_RECORD_ARCHIVE
} ee_dream_record;

/* Its name within a result folder. Cycles count from 1 here, and 0 is what comes before them. */
ee_path ee_dream_record_name(ee_dream_record kind, size_t number);

/* Starts zeroed but for its first two members. */
typedef struct ee_dream_records {
    const char *folder;
    bool writes; /* otherwise a missing document is study_incomplete */
    size_t count;
    ee_digest last; /* the SHA-256 of the last one's file */
} ee_dream_records;

/* Takes over `members`, an object or NULL. Each document names the digest of the one before it. A
 * new one is on disk when this returns, and a stored one that differs is KIND_mismatch. */
ee_status ee_dream_records_keep(ee_dream_records *records, ee_dream_record kind, size_t number,
                                json_t *members);

/* Refuses files under study/ beyond those that were kept. */
ee_status ee_dream_records_check_count(const ee_dream_records *records);

ee_status ee_dream_record_load(json_t **out, const char *folder, ee_dream_record kind,
                               size_t number);

#endif
