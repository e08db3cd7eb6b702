/* How often each outcome followed each key. */
#ifndef EE_AGENTS_BOARD_COUNTS_H
#define EE_AGENTS_BOARD_COUNTS_H

#include "agents/board/scene.h"

typedef struct ee_count {
    uint32_t key;
    uint32_t total; /* 0 in a free slot */
    uint32_t outcomes[EE_OUTCOME_COUNT];
} ee_count;

/* A hash table. It starts zeroed. */
typedef struct ee_counts {
    ee_count *slots;
    size_t capacity, size;
} ee_counts;

void ee_counts_free(ee_counts *counts);
/* Forgets everything, and keeps the room. */
void ee_counts_clear(ee_counts *counts);

/* `times` is at least 1. */
ee_status ee_counts_add(ee_counts *counts, uint32_t key, ee_outcome outcome, uint32_t times);

/* Adds one, and says whether the key's commonest outcome may now be another. */
ee_status ee_counts_tally(ee_counts *counts, bool *changed, uint32_t key, ee_outcome outcome);

/* The key of an attempt in an episode's tally. */
static inline uint32_t ee_triple(uint8_t subject, ee_act act, uint8_t hand) {
    return (uint32_t)subject << 16 | (uint32_t)act << 8 | hand;
}

/* NULL if nothing was counted. The pointer lasts until the next addition. */
const ee_count *ee_counts_find(const ee_counts *counts, uint32_t key);

/* A copy of all `size` counts by ascending key, for free(). */
ee_status ee_counts_sorted(ee_count **out, const ee_counts *counts);

/* Ties go to the lowest number. */
ee_outcome ee_count_commonest(const ee_count *count);

#endif
