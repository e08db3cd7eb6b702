/* Plays built-in agents on boards directly, with no protocol. */
#ifndef EE_TESTS_SUPPORT_BOARDS_H
#define EE_TESTS_SUPPORT_BOARDS_H

#include "contract/agent.h"
#include "contract/world.h"
#include "support/check.h"

/* An open world with room for one episode. */
typedef struct table {
    json_t *entry;
    ee_world *world;
    void *state;
    ee_step last;
} table;

/* The entry is written as for quoted_json. */
EE_PRINTF(1, 2) table table_open(const char *format, ...);
void table_close(table *self);
void table_reset(table *self, uint64_t seed);
void table_step(table *self, int64_t action);

/* A family of MEMORIA-X, by its number or by a world's name such as "distshift2-a1". */
table table_of_family(int family, const char *regime);
table table_named(const char *name);

typedef struct player {
    const char *entry; /* for quoted_json */
    ee_memory *memory;
    bool learning;
    uint64_t seed;
} player;

typedef struct played {
    int steps;
    double success, harm;
    double metrics[EE_METRIC_LIMIT]; /* the agent's */
    ee_digest actions;
} played;

/* One episode of a fresh agent. */
played table_play(table *self, player who, uint64_t seed);

/* Trains a new memory of that agent on `count` families from `first`, which take turns. Family f
 * starts from seed + f * family_stride. */
ee_memory *train_on_families(const char *agent, int first, int count, uint64_t seed,
                             uint64_t family_stride, int episodes);

/* The learned memory of MEMORIA-X's first macro, for any agent that has one. */
static inline ee_memory *train_first_macro(const char *agent) {
    return train_on_families(agent, 0, 4, 100000, 1000, 20);
}

#endif
