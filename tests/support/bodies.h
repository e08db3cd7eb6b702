/* The published bodies of DREAM-D, and a bare loop that plays a built-in agent on them. */
#ifndef EE_TESTS_SUPPORT_BODIES_H
#define EE_TESTS_SUPPORT_BODIES_H

#include "studies/dream/archive.h"
#include "support/check.h"

extern const char *const INITIAL_HISTORY[4];
extern const char *const VERSION_2_EXAMS[3];
extern const char *const VERSION_3_EXAMS[3];

/* A new entry of the body world. `bodies` are parted by spaces; NULL is the whole domain. */
json_t *body_entry(const char *bodies);

void add_bodies(ee_archive *archive, const char *bodies);

/* The policy that JSON with ' for " describes. */
ee_policy quoted_policy(const char *text);

typedef struct played {
    int correct, wrong, terminal, invalid, steps;
} played;

/* Plays every case. The agent's seed is `first_seed` plus the case's number. */
played play_bodies(const char *bodies, const char *quoted_arm, uint64_t first_seed);

#endif
