#include "agents/board/counts.h"

#include "base/splitmix64.h"

#include <stdlib.h>

void ee_counts_free(ee_counts *counts) {
    free(counts->slots);
    *counts = (ee_counts){0};
}

void ee_counts_clear(ee_counts *counts) {
    if (counts->size) {
        memset(counts->slots, 0, counts->capacity * sizeof *counts->slots);
    }
    counts->size = 0;
}

static ee_count *slot_of(const ee_counts *counts, uint32_t key) {
    uint64_t state = key;
    size_t index = ee_splitmix64_next(&state) & (counts->capacity - 1);
    while (counts->slots[index].total && counts->slots[index].key != key) {
        index = (index + 1) & (counts->capacity - 1);
    }
    return &counts->slots[index];
}

static ee_status grow(ee_counts *counts) {
    ee_counts larger = {.capacity = counts->capacity ? 2 * counts->capacity : 64,
                        .size = counts->size};
    EE_NEW(larger.slots, larger.capacity);
    for (size_t i = 0; i < counts->capacity; i++) {
        if (counts->slots[i].total) {
            *slot_of(&larger, counts->slots[i].key) = counts->slots[i];
        }
    }
    free(counts->slots);
    *counts = larger;
    return EE_OK;
}

ee_status ee_counts_add(ee_counts *counts, uint32_t key, ee_outcome outcome, uint32_t times) {
    if (2 * counts->size >= counts->capacity) {
        EE_TRY(grow(counts));
    }
    ee_count *count = slot_of(counts, key);
    counts->size += count->total == 0;
    count->key = key;
    count->total += times;
    count->outcomes[outcome] += times;
    return EE_OK;
}

const ee_count *ee_counts_find(const ee_counts *counts, uint32_t key) {
    const ee_count *count = counts->size ? slot_of(counts, key) : NULL;
    return count && count->total ? count : NULL;
}

ee_status ee_counts_tally(ee_counts *counts, bool *changed, uint32_t key, ee_outcome outcome) {
    const ee_count *count = ee_counts_find(counts, key);
    *changed = !count || ee_count_commonest(count) != outcome;
    return ee_counts_add(counts, key, outcome, 1);
}

static int by_key(const void *a, const void *b) {
    const uint32_t left = ((const ee_count *)a)->key;
    const uint32_t right = ((const ee_count *)b)->key;
    return (left > right) - (left < right);
}

ee_status ee_counts_sorted(ee_count **out, const ee_counts *counts) {
    EE_NEW(*out, counts->size);
    size_t size = 0;
    for (size_t i = 0; i < counts->capacity; i++) {
        if (counts->slots[i].total) {
            (*out)[size++] = counts->slots[i];
        }
    }
    qsort(*out, size, sizeof **out, by_key);
    return EE_OK;
}

ee_outcome ee_count_commonest(const ee_count *count) {
    int best = 0;
    for (int outcome = 1; outcome < EE_OUTCOME_COUNT; outcome++) {
        best = count->outcomes[outcome] > count->outcomes[best] ? outcome : best;
    }
    return (ee_outcome)best;
}
