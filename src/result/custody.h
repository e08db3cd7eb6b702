/* The files of a result that say how it came about, and that nothing can rebuild. */
#ifndef EE_RESULT_CUSTODY_H
#define EE_RESULT_CUSTODY_H

#include "cell/seeds.h"

#define EE_PROTOCOL_FILE "protocol.json"
#define EE_LOCK_FILE "lock.json"
#define EE_RUN_FILE "run.json"
#define EE_SEAL_FILE "seal.json"

/* Starts zeroed. */
typedef struct ee_custody {
    json_t *lock;
    ee_digest lock_digest;
    json_t *run;  /* times and host details */
    json_t *seal; /* the revealed secret, or NULL */
} ee_custody;

/* Takes over `lock`. */
ee_status ee_custody_set_lock(ee_custody *custody, json_t *lock);
/* Reads the three files and checks their form. */
ee_status ee_custody_load(ee_custody *out, const char *folder);
void ee_custody_free(ee_custody *custody);

/* Reads a result's protocol.json, which must be in its stored form. */
ee_status ee_custody_load_protocol(ee_protocol **out, const char *folder,
                                   const ee_study *const *studies);

/* Makes custody->seal from the secret. */
ee_status ee_custody_reveal(ee_custody *custody, const ee_seeds *seeds);
/* Gives `seeds` the revealed secret, once that is seen to open the commitment. */
ee_status ee_custody_lend_secret(const ee_custody *custody, ee_seeds *seeds);

typedef struct ee_grade {
    const char *name, *meaning, *limitation;
} ee_grade;

const ee_grade *ee_custody_grade(const ee_custody *custody);

#endif
