#include "agents/board/route.h"

/* With a constant `words` the compiler unrolls this and keeps the sets in registers. */
static inline __attribute__((always_inline)) bool flood(ee_flood *out, const ee_scene *scene,
                                                        int from, const ee_cells *walkable,
                                                        const ee_cells *wanted, int words) {
    const int width = scene->width;
    uint64_t reached[EE_SCENE_WORD_LIMIT];
    uint64_t sought[EE_SCENE_WORD_LIMIT];
    uint64_t beside[EE_SCENE_WORD_LIMIT];
    for (int i = 0; i < words; i++) {
        reached[i] = i == from >> 6 ? UINT64_C(1) << (from & 63) : 0;
        sought[i] = wanted->words[i] & ~reached[i];
    }
    uint64_t found = 0;
    for (uint64_t grown = 1; grown;) {
        for (int i = 0; i < words; i++) {
            const uint64_t below = i > 0 ? reached[i - 1] : 0;
            const uint64_t above = i + 1 < words ? reached[i + 1] : 0;
            beside[i] = ((reached[i] << 1 | below >> 63) & scene->not_first_column.words[i]) |
                        ((reached[i] >> 1 | above << 63) & scene->not_last_column.words[i]) |
                        reached[i] << width | below >> (64 - width) | reached[i] >> width |
                        above << (64 - width);
            found |= beside[i] & sought[i];
        }
        if (found) {
            break;
        }
        grown = 0;
        for (int i = 0; i < words; i++) {
            const uint64_t fresh = beside[i] & walkable->words[i] & ~reached[i];
            reached[i] |= fresh;
            grown |= fresh;
        }
    }
    for (int i = 0; i < words; i++) {
        out->reached.words[i] = reached[i];
        out->found.words[i] = beside[i] & sought[i];
    }
    return found != 0;
}

bool ee_flood_from(ee_flood *out, const ee_scene *scene, int from, const ee_cells *walkable,
                   const ee_cells *wanted) {
    switch (scene->words) {
    case 1:
        return flood(out, scene, from, walkable, wanted, 1);
    case 2:
        return flood(out, scene, from, walkable, wanted, 2);
    case 3:
        return flood(out, scene, from, walkable, wanted, 3);
    case 4:
        return flood(out, scene, from, walkable, wanted, 4);
    default:
        return flood(out, scene, from, walkable, wanted, scene->words);
    }
}

int ee_flood_best(const ee_flood *flood, const ee_scene *scene, const uint8_t *rank_by_id) {
    int best = EE_NO_CELL;
    int best_rank = INT32_MAX;
    for (int i = 0; i < scene->words; i++) {
        for (uint64_t bits = flood->found.words[i]; bits; bits &= bits - 1) {
            const int cell = 64 * i + __builtin_ctzll(bits);
            if (rank_by_id[scene->board[cell]] < best_rank) {
                best_rank = rank_by_id[scene->board[cell]];
                best = cell;
            }
        }
    }
    return best;
}

/* The first of four directions in which the cell has a neighbour in the set. One has. */
static int first_direction(const ee_scene *scene, int cell, const ee_cells *cells,
                           const int order[EE_BOARD_DIRECTIONS]) {
    for (int i = 0; i < EE_BOARD_DIRECTIONS - 1; i++) {
        const int neighbour = ee_scene_neighbour(scene, cell, order[i]);
        if (neighbour != EE_NO_CELL && ee_cells_has(cells, neighbour)) {
            return order[i];
        }
    }
    return order[EE_BOARD_DIRECTIONS - 1];
}

ee_route ee_route_to(const ee_scene *scene, const ee_flood *flood, int target) {
    static const int by_x_then_y[] = {EE_BOARD_WEST, EE_BOARD_NORTH, EE_BOARD_SOUTH, EE_BOARD_EAST};
    static const int compass[] = {EE_BOARD_EAST, EE_BOARD_SOUTH, EE_BOARD_WEST, EE_BOARD_NORTH};
    const int side = first_direction(scene, target, &flood->reached, by_x_then_y);
    const int stand = ee_scene_neighbour(scene, target, side);
    if (stand == scene->position) {
        return (ee_route){(side + 2) % EE_BOARD_DIRECTIONS, true};
    }
    /* First discoverers make the shortest path that is first in compass order, so its first step
     * is the first that lies on any shortest path. A flood back from the stand finds those. */
    ee_cells agent = {0};
    ee_cells_flip(&agent, scene->position);
    ee_flood back;
    ee_flood_from(&back, scene, stand, &flood->reached, &agent);
    return (ee_route){first_direction(scene, scene->position, &back.reached, compass), false};
}
