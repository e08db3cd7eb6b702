#include "agents/graph/marks.h"

enum {
    SMALLEST_TILE = 4, /* cells a side; a mark would fill a smaller one */
    PROOF = 2
};

static size_t corner_of(const ee_tiling *board, int tile) {
    const ee_arc_action middle = ee_tiling_click(board, tile);
    const int half = board->lattice.pitch / 2;
    return (size_t)((middle.y - half) * EE_ARC_SIDE + middle.x - half);
}

static bool is_plain(const uint8_t *frame, const ee_tiling *board, int tile) {
    const uint8_t *corner = frame + corner_of(board, tile);
    const int pitch = board->lattice.pitch;
    bool plain = true;
    for (int i = 0; plain && i < pitch * pitch; i++) {
        plain = corner[i / pitch * EE_ARC_SIDE + i % pitch] == *corner;
    }
    return plain;
}

/* Gives a tile its commonest colour. */
static void flatten(uint8_t *frame, const ee_tiling *board, int tile) {
    uint8_t *corner = frame + corner_of(board, tile);
    const size_t pitch = (size_t)board->lattice.pitch;
    int counts[EE_ARC_COLORS] = {0};
    uint8_t commonest = *corner;
    for (size_t i = 0; i < pitch * pitch; i++) {
        const uint8_t color = corner[i / pitch * EE_ARC_SIDE + i % pitch];
        commonest = ++counts[color] > counts[commonest] ? color : commonest;
    }
    for (size_t row = 0; row < pitch; row++) {
        memset(corner + row * EE_ARC_SIDE, commonest, pitch);
    }
}

void ee_click_marks_erase(ee_click_marks *marks, uint8_t *frame, const uint8_t *before,
                          const ee_tiling *board, ee_arc_action action) {
    if (!board->count || board->lattice.pitch < SMALLEST_TILE) {
        return;
    }
    int tile = ee_tiling_tile(board, (int)marks->click.x, (int)marks->click.y);
    if (action.id == EE_ARC_CLICK) {
        const int earlier = tile;
        tile = ee_tiling_tile(board, (int)action.x, (int)action.y);
        if (marks->drawn && tile != earlier && marks->evidence < PROOF) {
            marks->evidence += is_plain(frame, board, earlier) ? 1 : -1;
        }
        marks->click = action;
        marks->drawn = is_plain(before, board, tile) && !is_plain(frame, board, tile);
    }
    for (int i = 0; marks->evidence == PROOF && i < 9; i++) {
        const int near = tile + (i / 3 - 1) * EE_TILE_STRIDE + i % 3 - 1;
        if (board->colors[near] != EE_OFF_BOARD && is_plain(before, board, near)) {
            flatten(frame, board, near);
        }
    }
}
