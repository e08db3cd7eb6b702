#include "agents/graph/gaps.h"

enum {
    LARGEST_PIECE = 256, /* cells; anything larger is scenery */
    MOST_PIECES = 24,    /* of one colour; more are a texture */
    GAP_SCALE = 16,      /* gaps to a cell */
    FAR = 2 * EE_ARC_SIDE,
    LOOKS = 1 << 10
};

static uint8_t nearer(uint8_t distance, uint8_t neighbour) {
    const uint8_t through = neighbour + 1;
    return through < distance ? through : distance;
}

/* Turns a grid of 0 and FAR into each cell's steps from the nearest 0. */
static void spread(uint8_t *grid) {
    for (uint8_t *row = grid; row < grid + EE_ARC_CELLS; row += EE_ARC_SIDE) {
        if (!memchr(row, 0, EE_ARC_SIDE)) {
            continue;
        }
        for (int x = 1, back = EE_ARC_SIDE - 2; x < EE_ARC_SIDE; x++, back--) {
            row[x] = nearer(row[x], row[x - 1]);
            row[back] = nearer(row[back], row[back + 1]);
        }
    }
    for (int cell = EE_ARC_SIDE; cell < EE_ARC_CELLS; cell++) {
        grid[cell] = nearer(grid[cell], grid[cell - EE_ARC_SIDE]);
    }
    for (int y = EE_ARC_SIDE - 2; y >= 0; y--) {
        uint8_t *row = grid + (size_t)y * EE_ARC_SIDE;
        for (int x = 0; x < EE_ARC_SIDE; x++) {
            row[x] = nearer(row[x], row[x + EE_ARC_SIDE]);
        }
    }
}

static bool is_piece(const ee_object *object) {
    return object->color < EE_ARC_COLORS && object->size <= LARGEST_PIECE;
}

bool ee_pieces_is_target(const ee_pieces *pieces, size_t object) {
    return is_piece(&pieces->opening.objects[object]) && !pieces->moves[object];
}

static void count_pieces(ee_pieces *pieces) {
    memset(pieces->movers, 0, sizeof pieces->movers);
    memset(pieces->targets, 0, sizeof pieces->targets);
    for (size_t i = 0; i < pieces->opening.count; i++) {
        const ee_object *object = &pieces->opening.objects[i];
        if (is_piece(object)) {
            pieces->movers[object->color] += pieces->moves[i];
            pieces->targets[object->color] += !pieces->moves[i];
        }
    }
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        if (pieces->movers[color] + pieces->targets[color] > MOST_PIECES) {
            pieces->movers[color] = pieces->targets[color] = 0;
        }
    }
}

static void survey(ee_pieces *pieces) {
    count_pieces(pieces);
    memset(pieces->to_target, FAR, sizeof pieces->to_target);
    pieces->target_cell_count = 0;
    for (int cell = 0; cell < EE_ARC_CELLS; cell++) {
        const size_t owner = pieces->opening.owner[cell];
        const uint8_t color = pieces->opening.objects[owner].color;
        pieces->backdrop[cell] = pieces->moves[owner] ? EE_ARC_COLORS : color;
        if (ee_pieces_is_target(pieces, owner) && pieces->targets[color]) {
            pieces->target_cells[pieces->target_cell_count++] = (uint16_t)cell;
            pieces->to_target[color][cell] = 0;
        }
    }
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        spread(pieces->to_target[color]);
    }
}

void ee_pieces_start(ee_pieces *pieces, const ee_objects *opening) {
    pieces->opening = *opening;
    memset(pieces->moves, 0, sizeof pieces->moves);
    survey(pieces);
}

static bool lies_in(const ee_objects *scene, const ee_object *object) {
    const ee_object *there = &scene->objects[scene->owner[object->y * EE_ARC_SIDE + object->x]];
    return there->color == object->color && there->shape == object->shape &&
           there->left == object->left && there->top == object->top;
}

/* A piece has moved if as many that look like it have come as have gone. */
bool ee_pieces_watch(ee_pieces *pieces, const ee_objects *scene) {
    const ee_objects *opening = &pieces->opening;
    int16_t surplus[LOOKS] = {0};
    for (size_t i = 0; i < scene->count; i++) {
        surplus[ee_object_look(&scene->objects[i]) % LOOKS]++;
    }
    for (size_t i = 0; i < opening->count; i++) {
        surplus[ee_object_look(&opening->objects[i]) % LOOKS]--;
    }
    bool more = false;
    for (size_t i = 0; i < opening->count; i++) {
        const ee_object *object = &opening->objects[i];
        if (ee_pieces_is_target(pieces, i) && pieces->targets[object->color] &&
            !surplus[ee_object_look(object) % LOOKS] && !lies_in(scene, object)) {
            pieces->moves[i] = more = true;
        }
    }
    if (more) {
        survey(pieces);
    }
    return more;
}

static void measure_mover(ee_gaps *gaps, const ee_pieces *pieces, const uint8_t *frame, int color) {
    uint8_t to_mover[EE_ARC_CELLS];
    memset(to_mover, FAR, sizeof to_mover);
    int reach[EE_ARC_COLORS] = {0};
    int count = 0;
    uint64_t rows = 0;
    uint64_t columns = 0;
    const uint8_t *const end = frame + EE_ARC_CELLS;
    for (const uint8_t *at = frame; (at = memchr(at, color, (size_t)(end - at))); at++) {
        const size_t cell = (size_t)(at - frame);
        if (pieces->backdrop[cell] == color) {
            continue;
        }
        to_mover[cell] = 0;
        count++;
        rows |= (uint64_t)1 << cell / EE_ARC_SIDE;
        columns |= (uint64_t)1 << cell % EE_ARC_SIDE;
        gaps->layouts[color] += (uint32_t)ee_mix(color, cell);
        for (int still = 0; still < EE_ARC_COLORS; still++) {
            reach[still] += pieces->to_target[still][cell];
        }
    }
    if (!count) {
        return;
    }
    spread(to_mover);
    int cover[EE_ARC_COLORS] = {0};
    int areas[EE_ARC_COLORS] = {0};
    for (int i = 0; i < pieces->target_cell_count; i++) {
        const int cell = pieces->target_cells[i];
        cover[pieces->backdrop[cell]] += to_mover[cell];
        areas[pieces->backdrop[cell]]++;
    }
    for (int still = 0; still < EE_ARC_COLORS; still++) {
        const int pair = still * EE_ARC_COLORS + color;
        if (areas[still]) {
            gaps->of[EE_GOAL_COVER + pair] = (uint16_t)(GAP_SCALE * cover[still] / areas[still]);
            gaps->of[EE_GOAL_REACH + pair] = (uint16_t)(GAP_SCALE * reach[still] / count);
        }
    }
    if (pieces->movers[color] > 1) {
        const int outside = __builtin_clzll(rows) + __builtin_ctzll(rows) +
                            __builtin_clzll(columns) + __builtin_ctzll(columns);
        gaps->of[EE_GOAL_GATHER + color] = (uint16_t)(GAP_SCALE * (FAR - outside));
    }
}

void ee_gaps_measure(ee_gaps *gaps, const ee_pieces *pieces, const uint8_t *frame) {
    memset(gaps->of, UINT8_MAX, sizeof gaps->of);
    memset(gaps->layouts, 0, sizeof gaps->layouts);
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        uint16_t area = 0;
        for (int cell = 0; cell < EE_ARC_CELLS; cell++) {
            area += frame[cell] == color;
        }
        gaps->of[EE_GOAL_CLEAR + color] = area;
        if (pieces->movers[color]) {
            measure_mover(gaps, pieces, frame, color);
        }
    }
}
