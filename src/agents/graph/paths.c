#include "agents/graph/paths.h"

enum {
    /* The cost of entering a tile. */
    FLOOR = 1,
    KNOWN_THING = 5,
    UNKNOWN_THING = 9,
    WALL = 25,
    DEATH = 40
};

static bool is_barred(const ee_paths *paths, const ee_avatar *avatar, int tile) {
    const uint8_t color = avatar->board.colors[tile];
    return color == EE_OFF_BOARD || paths->barred[tile] == color + 1;
}

bool ee_paths_is_open(const ee_paths *paths, const ee_avatar *avatar, int tile) {
    const ee_terrain *terrain = &avatar->terrain[avatar->board.colors[tile]];
    return tile == avatar->tile ||
           !(is_barred(paths, avatar, tile) || ee_terrain_is_wall(terrain) || terrain->pushed);
}

static int toll(const ee_avatar *avatar, int tile) {
    const uint8_t color = avatar->board.colors[tile];
    const ee_terrain *terrain = &avatar->terrain[color];
    if (color == avatar->board.floor) {
        return FLOOR;
    }
    if (ee_avatar_fears(avatar, tile)) {
        return 2 * DEATH;
    }
    if (ee_terrain_is_wall(terrain) || terrain->pushed) {
        return WALL;
    }
    return terrain->entered ? KNOWN_THING : UNKNOWN_THING;
}

/* The tiles to go on from. After a portal, that is not the tile that was entered. */
typedef struct frontier {
    struct {
        int16_t cost;
        int8_t first;
        bool queued;
    } stands[EE_TILES];
    int16_t queue[EE_ARC_CELLS];
    size_t end;
} frontier;

static void relax(ee_paths *paths, frontier *open, const ee_avatar *avatar, int from, int heading) {
    const int to = from + ee_tiling_steps[heading];
    if (is_barred(paths, avatar, to)) {
        return;
    }
    const int cost = open->stands[from].cost + toll(avatar, to) +
                     DEATH * avatar->places[to].deaths +
                     (int)((paths->whim * (uint32_t)(to * to)) >> 30);
    const int first = from == avatar->tile ? heading : open->stands[from].first;
    if (cost < paths->cost[to]) {
        paths->cost[to] = (int16_t)cost;
        paths->first[to] = (int16_t)first;
    }
    const int landing = ee_avatar_landing(avatar, to);
    if (cost < open->stands[landing].cost && (paths->digs || ee_paths_is_open(paths, avatar, to))) {
        open->stands[landing].cost = (int16_t)cost;
        open->stands[landing].first = (int8_t)first;
        if (!open->stands[landing].queued) {
            open->stands[landing].queued = true;
            open->queue[open->end++ % EE_COUNT(open->queue)] = (int16_t)landing;
        }
    }
}

void ee_paths_find(ee_paths *paths, const ee_avatar *avatar) {
    frontier open = {.queue = {(int16_t)avatar->tile}, .end = 1};
    for (int i = 0; i < avatar->board.count; i++) {
        const int tile = avatar->board.tiles[i];
        paths->cost[tile] = open.stands[tile].cost = tile == avatar->tile ? 0 : EE_UNREACHED;
    }
    paths->first[avatar->tile] = EE_NO_HEADING;
    for (size_t next = 0; next < open.end; next++) {
        const int from = open.queue[next % EE_COUNT(open.queue)];
        open.stands[from].queued = false;
        for (int heading = 0; heading < EE_HEADINGS; heading++) {
            relax(paths, &open, avatar, from, heading);
        }
    }
}

/* 1 plus the pushes from each tile to a dock, or 0, if the avatar could always get behind. */
static void count_pushes(int16_t *pushes, const ee_paths *paths, const ee_avatar *avatar, int box,
                         int dock) {
    const ee_tiling *board = &avatar->board;
    int16_t queue[EE_ARC_CELLS];
    int end = 0;
    for (int i = 0; i < board->count; i++) {
        if (board->colors[board->tiles[i]] == dock) {
            pushes[board->tiles[i]] = 1;
            queue[end++] = board->tiles[i];
        }
    }
    for (int next = 0; next < end; next++) {
        for (int heading = 0; heading < EE_HEADINGS; heading++) {
            const int from = queue[next] - ee_tiling_steps[heading];
            const int behind = from - ee_tiling_steps[heading];
            if (!pushes[from] && (from == box || ee_paths_is_open(paths, avatar, from)) &&
                (behind == box || ee_paths_is_open(paths, avatar, behind))) {
                pushes[from] = (int16_t)(pushes[queue[next]] + 1);
                queue[end++] = (int16_t)from;
            }
        }
    }
}

int ee_paths_push(const ee_paths *paths, const ee_avatar *avatar, int box, int dock) {
    int16_t pushes[EE_TILES] = {0};
    count_pushes(pushes, paths, avatar, box, dock);
    int best = EE_NO_HEADING;
    int least = EE_UNREACHED;
    for (int heading = 0; heading < EE_HEADINGS; heading++) {
        const int ahead = box + ee_tiling_steps[heading];
        const int behind = box - ee_tiling_steps[heading];
        const int cost = WALL * pushes[ahead] + paths->cost[behind];
        if (pushes[ahead] && ee_paths_is_open(paths, avatar, behind) && cost < least) {
            least = cost;
            best = behind == avatar->tile ? heading : paths->first[behind];
        }
    }
    return best;
}
