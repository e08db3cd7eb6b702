/* Finds the object that the keys move, and learns what each colour does when it steps there. */
#ifndef EE_AGENTS_GRAPH_AVATAR_H
#define EE_AGENTS_GRAPH_AVATAR_H

#include "agents/graph/tiling.h"
#include "agents/perception/objects.h"

typedef struct ee_terrain {
    uint32_t entered, blocked, pushed, killed;
} ee_terrain;

/* Starts zeroed. */
typedef struct ee_avatar {
    bool found; /* else nothing below means anything */
    ee_object body;
    int pitch;
    int hiding;     /* for how many actions it has not been seen */
    int tile, home; /* where it is, and where it was after the last reset */
    ee_tiling board;
    uint8_t turned[EE_HEADINGS]; /* by heading: its key's, as an exclusive or with its own */
    int votes[EE_ARC_COLORS];
    ee_terrain terrain[EE_ARC_COLORS + 1];
    struct {
        int16_t leads; /* the tile that entering this one puts it on, or 0 */
        uint8_t deaths;
        bool left; /* by a key, when the keys were as in `turned` */
        uint8_t turned[EE_HEADINGS];
    } places[EE_TILES]; /* of this level */
    ee_objects scenes[2];
    int latest; /* of the scenes */
} ee_avatar;

typedef enum ee_stride_end {
    EE_STRIDE_NONE, /* the action was no key, or there is no avatar */
    EE_STRIDE_ENTERED,
    EE_STRIDE_PUSHED,
    EE_STRIDE_BLOCKED,
    EE_STRIDE_STRAYED
} ee_stride_end;

/* A step towards a tile, with the colours that it and the one behind it had before. */
typedef struct ee_stride {
    ee_stride_end end;
    int heading, tile, beyond;
    uint8_t color, color_beyond;
} ee_stride;

/* What a key should do now. Its end is EE_STRIDE_ENTERED, EE_STRIDE_PUSHED or EE_STRIDE_NONE. */
ee_stride ee_avatar_expect(const ee_avatar *avatar, int64_t action);

/* Learns from the view after an action. A new level counts as a reset. */
ee_stride ee_avatar_watch(ee_avatar *avatar, int64_t action, const ee_arc_view *view);

static inline ee_arc_action ee_avatar_key(const ee_avatar *avatar, int heading) {
    return (ee_arc_action){EE_ARC_UP + (heading ^ avatar->turned[heading])};
}

static inline int ee_avatar_landing(const ee_avatar *avatar, int tile) {
    const int leads = avatar->places[tile].leads;
    return leads && avatar->board.colors[leads] != EE_OFF_BOARD ? leads : tile;
}

static inline bool ee_avatar_fears(const ee_avatar *avatar, int tile) {
    const uint8_t color = avatar->board.colors[tile];
    return color != avatar->board.floor &&
           avatar->terrain[color].killed > avatar->terrain[color].entered;
}

static inline bool ee_terrain_is_wall(const ee_terrain *terrain) {
    return terrain->blocked > 4 * terrain->entered && !terrain->pushed;
}

#endif
