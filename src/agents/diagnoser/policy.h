/* Probes, and the policies that order them. */
#ifndef EE_AGENTS_DIAGNOSER_POLICY_H
#define EE_AGENTS_DIAGNOSER_POLICY_H

#include "agents/diagnoser/hypotheses.h"
#include "base/json.h"

enum {
    EE_POLICY_PROBES = 8,
    EE_POLICY_LEAST_BUDGET = 4
};

/* A format's `version`. */
typedef enum ee_policy_version {
    EE_POLICY_SIX = 1,   /* the catalogue's first six probes */
    EE_POLICY_EIGHT = 3, /* all eight */
    EE_POLICY_OPEN = 4   /* probes of its own */
} ee_policy_version;

/* The moves as digits, filled up with zero bytes. */
typedef struct ee_probe {
    char moves[EE_PROBE_LIMIT + 1];
} ee_probe;

/* It has no padding and its unused entries are zero, so memcmp compares two. The order comes last:
 * sorting by bytes then puts policies that differ in nothing else together, prefix by prefix. */
typedef struct ee_policy {
    uint8_t version, count, budget;
    uint8_t enabled; /* bit n for probe n */
    ee_probe probes[EE_POLICY_PROBES];
    uint8_t order[EE_POLICY_PROBES];
} ee_policy;

static inline int ee_probe_length(const ee_probe *probe) {
    return (int)strlen(probe->moves);
}

/* Every probe of the version's catalogue, in order, with the whole budget. */
ee_policy ee_policy_fixed(ee_policy_version version);

/* An open policy that runs these probes in order. They must differ. */
ee_policy ee_policy_open(const ee_probe *probes, size_t count, int budget);

/* Reads a policy as a person writes it: only "order" or "probes" is needed, and an order may be a
 * string of digits. An error has its place set. */
ee_status ee_policy_read(ee_policy *out, const json_t *value);

/* Reads a policy that must be exactly what ee_policy_json gives for one of this version. */
ee_status ee_policy_read_exact(ee_policy *out, const json_t *value, ee_policy_version version);

/* A new value, or NULL. */
json_t *ee_policy_json(const ee_policy *policy);

/* For a reader: "450123", "531024, budget 8" or "0000 12222122". */
void ee_policy_name(ee_buffer *out, const ee_policy *policy);

#endif
