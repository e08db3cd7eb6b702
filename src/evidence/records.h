/* A study's records: the JSON documents under study/ in a result folder. Each is bound either to
 * the lock, or to the record before it in a chain. */
#ifndef EE_EVIDENCE_RECORDS_H
#define EE_EVIDENCE_RECORDS_H

#include "base/files.h"
#include "base/json.h"

/* Names within a result folder: a record of a chain, and the notes of one episode. */
ee_path ee_record_name(const char *kind, size_t number);
ee_path ee_notes_name(size_t cell, size_t episode);

/* Adds the format and, unless it is NULL, the lock. The record is on disk when this returns. */
ee_status ee_record_save(const char *folder, const char *name, json_t *document,
                         const ee_digest *lock, int json_flags);
/* Refuses one that is missing (study_incomplete) or, given a lock, was made under another
 * (lock_mismatch). It comes without the lock, which is no part of the evidence digest. */
ee_status ee_record_load(json_t **out, const char *folder, const char *name, const ee_digest *lock);

/* Records that follow from the other evidence, so that a resume and an audit make each again and
 * compare. It starts zeroed but for its first two members. */
typedef struct ee_record_chain {
    const char *folder;
    bool writes; /* otherwise a missing record is study_incomplete */
    size_t count;
    ee_digest last; /* the SHA-256 of the last one's file */
} ee_record_chain;

/* Takes over `members`, an object or NULL. A stored record that differs is KIND_mismatch. */
ee_status ee_record_chain_add(ee_record_chain *chain, const char *kind, size_t number,
                              json_t *members);
/* Refuses files under study/ beyond the chain's. */
ee_status ee_record_chain_end(const ee_record_chain *chain);

#endif
