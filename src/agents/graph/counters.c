#include "agents/graph/counters.h"

enum {
    MARGIN = 4, /* a bar is expected this near an edge, and needs more proof elsewhere */
    RIM = 3,
    RESTLESS = 6,
    LONGEST_TICK = 6, /* cells */
    WIDEST_GAP = 2,
    CHAIN_AT_EDGE = 2,
    CHAIN_INSIDE = 3,
    CHAIN_FOR_ANOTHER = 6,
    SHORTEST_INNER_BAR = 40
};

static size_t cell_of(int line, int along) {
    return (size_t)(line < EE_ARC_SIDE ? line * EE_ARC_SIDE + along
                                       : along * EE_ARC_SIDE + line - EE_ARC_SIDE);
}

static int count_color(const uint8_t *frame, int line, uint8_t color) {
    int count = 0;
    for (int i = 0; i < EE_ARC_SIDE; i++) {
        count += frame[cell_of(line, i)] == color;
    }
    return count;
}

/* `changed` has a bit for each cell of the line. A moving object leaves two kinds of change. */
static bool read_tick(ee_tick *tick, int line, uint64_t changed, const uint8_t *before,
                      const uint8_t *after) {
    const int start = __builtin_ctzll(changed);
    const int end = EE_ARC_SIDE - __builtin_clzll(changed);
    *tick = (ee_tick){(uint8_t)start, (uint8_t)end, before[cell_of(line, start)],
                      after[cell_of(line, start)], 1};
    bool uniform = end - start <= LONGEST_TICK;
    for (int i = start; uniform && i < end; i++) {
        uniform = before[cell_of(line, i)] == tick->from && after[cell_of(line, i)] == tick->to;
    }
    return uniform;
}

static void link_tick(ee_tick *tick, const ee_tick *last) {
    const bool onward = tick->start >= last->end && tick->start <= last->end + WIDEST_GAP;
    const bool backward = tick->end <= last->start && tick->end + WIDEST_GAP >= last->start;
    const int heading = onward - backward;
    if (last->chain && heading && heading != -last->heading && tick->from == last->from &&
        tick->to == last->to) {
        tick->heading = (int8_t)heading;
        tick->chain = last->chain + (last->chain < CHAIN_FOR_ANOTHER);
    }
}

static bool is_bar(const ee_counters *counters, const ee_tick *tick, int line,
                   const uint8_t *frame) {
    if (counters->found && (line - counters->gauge) * (line - counters->gauge) > 1 &&
        tick->chain < CHAIN_FOR_ANOTHER) {
        return false;
    }
    const int across = line % EE_ARC_SIDE;
    if (across < MARGIN || across >= EE_ARC_SIDE - MARGIN) {
        return tick->chain >= CHAIN_AT_EDGE;
    }
    return tick->chain >= CHAIN_INSIDE &&
           count_color(frame, line, tick->from) >= SHORTEST_INNER_BAR &&
           count_color(frame, line - 2, tick->from) < SHORTEST_INNER_BAR / 2 &&
           count_color(frame, line + 2, tick->from) < SHORTEST_INNER_BAR / 2;
}

static void find_changes(uint64_t *changed, const uint8_t *before, const uint8_t *after) {
    for (size_t y = 0; y < EE_ARC_SIDE; y++) {
        const size_t row = y * EE_ARC_SIDE;
        if (memcmp(before + row, after + row, EE_ARC_SIDE) == 0) {
            continue;
        }
        for (size_t x = 0; x < EE_ARC_SIDE; x++) {
            const uint64_t differs = before[row + x] != after[row + x];
            changed[y] |= differs << x;
            changed[EE_ARC_SIDE + x] |= differs << y;
        }
    }
}

/* The rim of something that grows ticks like a bar, but so do the lines beside it. Only a bar
 * that keeps within the margin may be thick. */
static bool is_thin(const uint64_t *changed, int line, const ee_tick *tick) {
    const uint64_t crossing = changed[(line < EE_ARC_SIDE ? EE_ARC_SIDE : 0) + tick->start];
    const int across = line % EE_ARC_SIDE;
    if (across < MARGIN || across >= EE_ARC_SIDE - MARGIN) {
        const int beyond = across < MARGIN ? MARGIN : EE_ARC_SIDE - MARGIN - 1;
        if (!(crossing >> beyond & 1)) {
            return true;
        }
    }
    const uint64_t thick = crossing & crossing >> 1 & crossing >> 2;
    return !((thick | thick << 1 | thick << 2) >> across & 1);
}

/* Catches counters of other forms, such as digits or bars that shrink from both ends. */
static bool hide_restless_edges(ee_counters *counters, const uint64_t *changed) {
    const uint64_t inner = UINT64_MAX >> 2 * RIM << RIM;
    for (int y = RIM; y < EE_ARC_SIDE - RIM; y++) {
        if (changed[y] & inner) {
            return false;
        }
    }
    bool more = false;
    for (int line = 0; line < EE_COUNTER_LINES; line++) {
        /* A corner counts for its row alone. */
        const uint64_t cells = line < EE_ARC_SIDE ? changed[line] : changed[line] & inner;
        if (cells && !(inner >> line % EE_ARC_SIDE & 1) && !counters->hidden[line] &&
            ++counters->alone[line] == RESTLESS) {
            counters->hidden[line] = true;
            more = true;
        }
    }
    return more;
}

bool ee_counters_watch(ee_counters *counters, const uint8_t *before, const uint8_t *after) {
    uint64_t changed[EE_COUNTER_LINES] = {0};
    find_changes(changed, before, after);
    bool more = !counters->found && hide_restless_edges(counters, changed);
    counters->actions++;
    for (int line = 0; line < EE_COUNTER_LINES; line++) {
        ee_tick tick;
        if (!changed[line] || !read_tick(&tick, line, changed[line], before, after) ||
            !is_thin(changed, line, &tick)) {
            continue;
        }
        link_tick(&tick, &counters->last[line]);
        counters->last[line] = tick;
        if (counters->hidden[line] && counters->cells == 0 && tick.chain >= CHAIN_INSIDE) {
            /* This level has its bar elsewhere. */
            counters->gauge = (uint8_t)line;
            counters->actions = 1;
        }
        if (counters->found && line == counters->gauge) {
            counters->cells += tick.end - tick.start;
        }
        if (!counters->hidden[line] && is_bar(counters, &tick, line, after)) {
            counters->hidden[line] = true;
            more = true;
            if (!counters->found) {
                counters->found = true;
                counters->gauge = (uint8_t)line;
                counters->actions = 0;
            }
        }
    }
    return more;
}

void ee_counters_hide(const ee_counters *counters, uint8_t *out, const uint8_t *frame) {
    memcpy(out, frame, EE_ARC_CELLS);
    for (int line = 0; line < EE_COUNTER_LINES; line++) {
        for (int i = 0; counters->hidden[line] && i < EE_ARC_SIDE; i++) {
            out[cell_of(line, i)] = EE_ARC_COLORS;
        }
    }
}

static int cells_left(const ee_counters *counters, const uint8_t *frame) {
    return count_color(frame, counters->gauge, counters->last[counters->gauge].from);
}

int ee_counters_left(const ee_counters *counters, const uint8_t *frame) {
    if (!counters->found || counters->cells < LONGEST_TICK) {
        return EE_COUNTER_UNLIMITED;
    }
    const uint64_t left =
        (uint64_t)cells_left(counters, frame) * counters->actions / counters->cells;
    return left < EE_COUNTER_UNLIMITED ? (int)left : EE_COUNTER_UNLIMITED;
}

bool ee_counters_spent(const ee_counters *counters, const uint8_t *frame) {
    const ee_tick *last = &counters->last[counters->gauge];
    return counters->found && cells_left(counters, frame) <= last->end - last->start;
}
