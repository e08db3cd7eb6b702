/* Finds the bars with which games count actions. Left in, they would make every state new. */
#ifndef EE_AGENTS_GRAPH_COUNTERS_H
#define EE_AGENTS_GRAPH_COUNTERS_H

#include "worlds/arc/view.h"

enum {
    EE_COUNTER_LINES = 2 * EE_ARC_SIDE, /* the rows, then the columns */
    EE_COUNTER_UNLIMITED = 10000
};

/* A short run of one line that turned from one colour to another. */
typedef struct ee_tick {
    uint8_t start, end, from, to;
    uint8_t chain; /* ticks in a row, each next to the one before */
    int8_t heading;
} ee_tick;

/* Starts zeroed. */
typedef struct ee_counters {
    ee_tick last[EE_COUNTER_LINES];
    bool hidden[EE_COUNTER_LINES];
    uint8_t alone[EE_COUNTER_LINES]; /* how often it changed, and nothing away from the edge did */
    bool found;
    uint8_t gauge; /* the first line that was found */
    /* In this level: the actions taken, and the cells of the gauge that they used up. */
    uint32_t actions, cells;
} ee_counters;

/* Learns from one action within a level. True if it found another line to hide. */
bool ee_counters_watch(ee_counters *counters, const uint8_t *before, const uint8_t *after);

/* Copies a frame with the counters blanked. */
void ee_counters_hide(const ee_counters *counters, uint8_t *out, const uint8_t *frame);

/* About how many actions the gauge still allows, or EE_COUNTER_UNLIMITED. */
int ee_counters_left(const ee_counters *counters, const uint8_t *frame);

/* Whether the gauge is all but empty, so that a loss says nothing about the action taken. */
bool ee_counters_spent(const ee_counters *counters, const uint8_t *frame);

#endif
