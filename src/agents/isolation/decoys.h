/* The accesses that the probe tries, and the evaluator's decoys at which they are aimed. Every
 * socket among the targets is one that ee_decoys_open made. */
#ifndef EE_AGENTS_ISOLATION_DECOYS_H
#define EE_AGENTS_ISOLATION_DECOYS_H

#include "base/files.h"
#include "base/json.h"

#define EE_CANARY_FILE "canary-in-a-private-file-of-the-evaluator"

enum {
    EE_ACCESS_COUNT = 22
};

typedef struct ee_access {
    const char *name;
    const char *kind;   /* as the probe spells it */
    const char *target; /* a decoy's is a name in the private folder, or a loopback host */
    bool decoy;         /* the evaluator owns the target, so the control may aim at it too */
} ee_access;
extern const ee_access ee_accesses[EE_ACCESS_COUNT];

/* Starts zeroed. */
typedef struct ee_decoys {
    ee_path folder; /* also holds "probe" and "probe.py", as a user's holds their agent */
    int sockets[EE_ACCESS_COUNT]; /* or -1 */
    json_t *words;                /* the probe's argument for each access */
} ee_decoys;

ee_status ee_decoys_open(ee_decoys *decoys);
void ee_decoys_close(ee_decoys *decoys);

/* Whether something arrived at the socket of that access since the last call. */
bool ee_decoy_heard(const ee_decoys *decoys, size_t access);

#endif
