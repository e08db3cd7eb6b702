/* The record of one episode, and its stored form. docs/reference/formats.md gives the bytes. */
#ifndef EE_EVIDENCE_EPISODE_H
#define EE_EVIDENCE_EPISODE_H

#include "contract/facts.h"

/* Where each value stands. The world's own metrics follow, then the agent's. */
enum {
    EE_VALUE_STEPS,
    EE_VALUE_RETURN,
    EE_VALUE_SUCCESS,
    EE_VALUE_OWN
};
enum {
    EE_VALUE_LIMIT = EE_VALUE_OWN + 2 * EE_METRIC_LIMIT
};

/* The actions and rewards of one episode, or of all episodes of one batch, fit in this. */
enum {
    EE_RECORD_LIMIT = 128 << 20
};

enum {
    EE_ENDED_TERMINATED = 1,
    EE_ENDED_TRUNCATED = 2,
    EE_ENDED_RESIGNED = 4 /* never with the others */
};

/* The failures that an agent outlives. */
#define EE_ILLEGAL_ACTION "illegal_action"
#define EE_WORLD_RAISED "world_raised"

/* Starts zeroed, and can be filled again and again. */
typedef struct ee_episode {
    uint32_t index; /* within its cell */
    uint64_t seed;
    uint64_t start; /* tells this start from others */
    uint32_t turns;
    uint32_t action_size;
    uint8_t ending;   /* EE_ENDED_* */
    char failure[48]; /* the agent's, as a code; empty if there was none */
    uint8_t value_count;
    double values[EE_VALUE_LIMIT];
    ee_digest observations;
    ee_buffer actions; /* `turns` values of the action space */
    ee_buffer rewards; /* `turns` doubles */
    ee_buffer detail;  /* of the failure. It can hold host paths, so it is no part of a digest. */
} ee_episode;

void ee_episode_free(ee_episode *episode);

/* An array of episodes, such as one batch. */
typedef struct ee_episodes {
    ee_episode *items;
    size_t count;
} ee_episodes;

ee_status ee_episodes_new(ee_episodes *out, size_t count);
void ee_episodes_free(ee_episodes *episodes);

/* Adds the record without its detail: the bytes that the evidence digest covers. */
void ee_episode_encode(ee_buffer *out, const ee_episode *episode);
/* Refuses (trace_corrupt) all that ee_episode_encode could not have written. The return is not
 * stored: it is summed from the rewards. */
ee_status ee_episode_decode(ee_episode *out, const void *bytes, size_t size);

#endif
