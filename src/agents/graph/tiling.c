#include "agents/graph/tiling.h"

enum {
    MARGIN = 4, /* cells, in which games draw their counters */
    FEWEST_TILES = 3,
    LONG_EDGE = 4,
    FITTING_PERCENT = 88
};

const int ee_tiling_steps[EE_HEADINGS] = {-EE_TILE_STRIDE, EE_TILE_STRIDE, -1, 1};

/* How many edges the better of the two centred lattices has: of an even or an odd tile count. */
static int fit(int *offset, const int *edges, int pitch) {
    int best = -1;
    for (int fewer = 0; fewer < 2; fewer++) {
        const int first = (EE_ARC_SIDE % pitch + fewer * pitch) / 2;
        int sum = 0;
        for (int at = first; at < EE_ARC_SIDE; at += pitch) {
            sum += edges[at];
        }
        if (sum > best) {
            best = sum;
            *offset = first;
        }
    }
    return best;
}

/* For each line, the cells of it that differ from the line before. Returns their sum. Short
 * stretches count for little, since games draw marks on top of their tiles. */
static int weigh_edges(int *edges, const uint8_t *frame, int across, int along) {
    int all = 0;
    for (int line = MARGIN; line < EE_ARC_SIDE - MARGIN; line++) {
        for (int i = MARGIN, run = 0; i < EE_ARC_SIDE - MARGIN; i++) {
            const uint8_t *cell = &frame[line * across + i * along];
            run = *cell != cell[-across] ? run + 1 : 0;
            edges[line] += run < LONG_EDGE ? run > 0 : LONG_EDGE * LONG_EDGE;
        }
        all += edges[line];
    }
    return all;
}

ee_lattice ee_lattice_find(const uint8_t *frame) {
    int columns[EE_ARC_SIDE] = {0};
    int rows[EE_ARC_SIDE] = {0};
    const int all =
        weigh_edges(columns, frame, 1, EE_ARC_SIDE) + weigh_edges(rows, frame, EE_ARC_SIDE, 1);
    for (int tiles = FEWEST_TILES; all && tiles <= EE_ARC_SIDE / 2; tiles++) {
        ee_lattice lattice = {.pitch = EE_ARC_SIDE / tiles};
        const int fitting =
            fit(&lattice.left, columns, lattice.pitch) + fit(&lattice.top, rows, lattice.pitch);
        if (100 * fitting >= FITTING_PERCENT * all) {
            return lattice;
        }
    }
    return (ee_lattice){0};
}

void ee_tiling_read(ee_tiling *board, ee_lattice lattice, const uint8_t *frame) {
    const int pitch = lattice.pitch;
    board->lattice = lattice;
    board->count = 0;
    memset(board->colors, EE_OFF_BOARD, sizeof board->colors);
    memset(board->census, 0, sizeof board->census);
    for (int y = lattice.top, row = 1; y + pitch <= EE_ARC_SIDE; y += pitch, row++) {
        int tile = row * EE_TILE_STRIDE + 1;
        for (int x = lattice.left; x + pitch <= EE_ARC_SIDE; x += pitch, tile++) {
            board->colors[tile] = frame[(y + pitch / 2) * EE_ARC_SIDE + x + pitch / 2];
            board->census[board->colors[tile]]++;
            board->tiles[board->count++] = (int16_t)tile;
        }
    }
    int most = 0;
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        if (board->census[color] > most) {
            most = board->census[color];
            board->floor = (uint8_t)color;
        }
    }
}

static int index_along(int at, int first, int pitch) {
    const int last = (EE_ARC_SIDE - first) / pitch - 1;
    const int index = (at - first) / pitch;
    return 1 + (index < last ? index : last);
}

int ee_tiling_tile(const ee_tiling *board, int x, int y) {
    const ee_lattice *lattice = &board->lattice;
    return index_along(y, lattice->top, lattice->pitch) * EE_TILE_STRIDE +
           index_along(x, lattice->left, lattice->pitch);
}

ee_arc_action ee_tiling_click(const ee_tiling *board, int tile) {
    const int pitch = board->lattice.pitch;
    return (ee_arc_action){EE_ARC_CLICK,
                           board->lattice.left + (tile % EE_TILE_STRIDE - 1) * pitch + pitch / 2,
                           board->lattice.top + (tile / EE_TILE_STRIDE - 1) * pitch + pitch / 2};
}

static int half_further(int at, int count) {
    const int shift = (count + 1) / 2;
    if (at > shift) {
        return at - shift;
    }
    return at + shift <= count ? at + shift : at;
}

static int image_of(const ee_tiling *board, int tile, ee_pattern pattern) {
    const int last = board->tiles[board->count - 1];
    const int rows = last / EE_TILE_STRIDE;
    const int columns = last % EE_TILE_STRIDE;
    int row = tile / EE_TILE_STRIDE;
    int column = tile % EE_TILE_STRIDE;
    if (pattern == EE_PATTERN_MIRRORED || pattern == EE_PATTERN_TURNED) {
        column = columns + 1 - column;
    }
    if (pattern == EE_PATTERN_FLIPPED || pattern == EE_PATTERN_TURNED) {
        row = rows + 1 - row;
    }
    column = pattern == EE_PATTERN_BESIDE ? half_further(column, columns) : column;
    row = pattern == EE_PATTERN_BELOW ? half_further(row, rows) : row;
    return row * EE_TILE_STRIDE + column;
}

static bool is_thing(const ee_tiling *board, int tile) {
    return board->colors[tile] != board->floor && board->colors[tile] != EE_OFF_BOARD;
}

static bool faces_a_thing(const ee_tiling *board, int tile, int heading) {
    while (board->colors[tile] == board->floor) {
        tile += ee_tiling_steps[heading];
    }
    return is_thing(board, tile);
}

bool ee_tiling_lacks(const ee_tiling *board, int tile, ee_pattern pattern) {
    bool wanted = is_thing(board, image_of(board, tile, pattern));
    for (int heading = 0; heading < EE_HEADINGS; heading++) {
        if (pattern == EE_PATTERN_RINGED) {
            wanted |= is_thing(board, tile + ee_tiling_steps[heading]);
        } else if (pattern == EE_PATTERN_JOINED) {
            wanted |=
                faces_a_thing(board, tile, heading) && faces_a_thing(board, tile, heading ^ 1);
        }
    }
    return wanted && board->colors[tile] == board->floor;
}
