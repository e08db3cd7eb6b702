#include "agents/graph/avatar.h"

#include <stdlib.h>

enum {
    LARGEST_BODY = 500, /* cells */
    WIDEST_PITCH = EE_ARC_SIDE / 3,
    MOST_MOVERS = 24,
    SMALLEST_TILE = 2,
    FEWEST_FLOOR_TILES = 6,
    RIM = 3,
    LONGEST_HIDING = 12 /* actions */
};

typedef struct motion {
    const ee_object *object; /* where it arrived, or NULL */
    int heading, length;
} motion;

static int width_of(const ee_object *object) {
    return object->right - object->left + 1;
}

static int height_of(const ee_object *object) {
    return object->bottom - object->top + 1;
}

static bool are_alike(const ee_object *a, const ee_object *b) {
    return a->color == b->color && width_of(a) == width_of(b) && height_of(a) == height_of(b);
}

/* Flat things at the edge are counters. */
static bool may_be_body(const ee_object *object) {
    return object->size <= LARGEST_BODY && object->bottom >= RIM && object->right >= RIM - 1 &&
           object->top < EE_ARC_SIDE - RIM && object->left <= EE_ARC_SIDE - RIM;
}

/* Lists the objects of `scene` that `other` lacks at their place. */
static size_t list_missing(const ee_object **out, const ee_objects *scene,
                           const ee_objects *other) {
    size_t count = 0;
    for (size_t i = 0; i < scene->count && count < MOST_MOVERS; i++) {
        const ee_object *object = &scene->objects[i];
        const ee_object *there = &other->objects[other->owner[object->y * EE_ARC_SIDE + object->x]];
        if (may_be_body(object) && !(are_alike(object, there) && object->left == there->left &&
                                     object->top == there->top)) {
            out[count++] = object;
        }
    }
    return count;
}

/* For each colour, a straight move by one of its objects, if possible the way that the key says. */
static void find_motions(motion *motions, const ee_objects *before, const ee_objects *after,
                         int key) {
    const ee_object *gone[MOST_MOVERS];
    const ee_object *come[MOST_MOVERS];
    const size_t gone_count = list_missing(gone, before, after);
    const size_t come_count = list_missing(come, after, before);
    for (size_t i = 0; i < gone_count * come_count; i++) {
        const ee_object *from = gone[i / come_count];
        const ee_object *to = come[i % come_count];
        const int dx = to->left - from->left;
        const int dy = to->top - from->top;
        motion *known = &motions[to->color];
        if (are_alike(from, to) && !dx != !dy && (!known->object || known->heading != key)) {
            const int heading = dx ? 2 + (dx > 0) : dy > 0;
            *known = (motion){to, heading, abs(dx + dy)};
        }
    }
}

/* The motion of the colour that has followed the keys best. */
static motion elect(ee_avatar *avatar, const motion *motions, int key) {
    int best = 0;
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        const motion *seen = &motions[color];
        if (seen->object) {
            const int weight = seen->heading == key ? 256 : 64;
            avatar->votes[color] += weight * (height_of(seen->object) > 1 ? 2 : 1) +
                                    (seen->object->size < 64 ? seen->object->size : 64);
        }
        avatar->votes[color] -= avatar->votes[color] / 16;
        best = avatar->votes[color] > avatar->votes[best] ? color : best;
    }
    return motions[best];
}

/* The object most like the body, for when it did not move straight. */
static const ee_object *find_again(const ee_object *body, const ee_objects *scene) {
    const ee_object *best = NULL;
    int best_score = INT32_MIN;
    for (size_t i = 0; i < scene->count; i++) {
        const ee_object *object = &scene->objects[i];
        const int side =
            width_of(object) < height_of(object) ? width_of(object) : height_of(object);
        const int score = 1000 * are_alike(body, object) + 100 * side - abs(object->x - body->x) -
                          abs(object->y - body->y);
        if (object->color == body->color && may_be_body(object) && 4 * object->size >= body->size &&
            score > best_score) {
            best = object;
            best_score = score;
        }
    }
    return best;
}

/* The floor is the commonest of the colours that it has walked on. */
static void read_board(ee_avatar *avatar, ee_lattice lattice, const uint8_t *frame) {
    ee_tiling *board = &avatar->board;
    ee_tiling_read(board, lattice, frame);
    int most = FEWEST_FLOOR_TILES;
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        const ee_terrain *terrain = &avatar->terrain[color];
        if (terrain->entered && !ee_terrain_is_wall(terrain) && board->census[color] > most) {
            most = board->census[color];
            board->floor = (uint8_t)color;
        }
    }
}

/* Whether the body lies in one tile, and covers its middle. One that turns may shift within it. */
static bool fits(ee_lattice lattice, const ee_object *body) {
    const int pitch = lattice.pitch;
    const int left = (body->left + pitch - lattice.left) % pitch;
    const int top = (body->top + pitch - lattice.top) % pitch;
    return left + width_of(body) <= pitch && top + height_of(body) <= pitch &&
           2 * width_of(body) > pitch && 2 * height_of(body) > pitch;
}

static void place(ee_avatar *avatar, const ee_object *body, const uint8_t *frame) {
    const int pitch = avatar->pitch;
    const int x = (body->left + body->right + 1) / 2;
    const int y = (body->top + body->bottom + 1) / 2;
    ee_lattice lattice = avatar->board.lattice;
    if (lattice.pitch != pitch || !fits(lattice, body)) {
        lattice =
            (ee_lattice){pitch, (x + pitch - pitch / 2) % pitch, (y + pitch - pitch / 2) % pitch};
    }
    read_board(avatar, lattice, frame);
    avatar->tile = ee_tiling_tile(&avatar->board, x, y);
}

/* Games often draw it below the thing that it stands on. */
static bool track_hidden(ee_avatar *avatar, const ee_stride *stride, const uint8_t *frame) {
    ee_tiling *board = &avatar->board;
    avatar->votes[avatar->body.color] /= 2;
    if (!avatar->found || ++avatar->hiding > LONGEST_HIDING) {
        return false;
    }
    read_board(avatar, board->lattice, frame);
    const uint8_t ahead = board->colors[stride->tile];
    if (ahead != EE_OFF_BOARD && ahead != board->floor &&
        (avatar->hiding == 1 || avatar->terrain[ahead].entered)) {
        avatar->tile = ee_avatar_landing(avatar, stride->tile);
    }
    return true;
}

static bool track(ee_avatar *avatar, motion moved, bool was_reset, const uint8_t *frame) {
    const ee_object *body = moved.object;
    if (body) {
        /* A slide or a jump covers several tiles. */
        const int side = width_of(body);
        avatar->pitch = side >= SMALLEST_TILE && moved.length % side == 0 ? side : moved.length;
    } else if (avatar->pitch) {
        body = find_again(&avatar->body, &avatar->scenes[avatar->latest]);
        if (body && was_reset && avatar->pitch == width_of(&avatar->body)) {
            avatar->pitch = width_of(body);
        }
    }
    if (!body || avatar->pitch > WIDEST_PITCH) {
        return false;
    }
    avatar->hiding = 0;
    if (moved.object || was_reset || are_alike(body, &avatar->body)) {
        avatar->body = *body;
    }
    place(avatar, body, frame);
    return true;
}

ee_stride ee_avatar_expect(const ee_avatar *avatar, int64_t action) {
    for (int heading = 0; avatar->found && heading < EE_HEADINGS; heading++) {
        if (ee_avatar_key(avatar, heading).id == action) {
            const uint8_t *colors = avatar->board.colors;
            const int tile = avatar->tile + ee_tiling_steps[heading];
            const int beyond =
                colors[tile] == EE_OFF_BOARD ? tile : tile + ee_tiling_steps[heading];
            const bool pushes = avatar->terrain[colors[tile]].pushed;
            return (ee_stride){pushes ? EE_STRIDE_PUSHED : EE_STRIDE_ENTERED,
                               heading,
                               tile,
                               beyond,
                               colors[tile],
                               colors[beyond]};
        }
    }
    return (ee_stride){EE_STRIDE_NONE};
}

/* The key now leads this way, and the key that did so takes over its old heading. */
static void turn_key(ee_avatar *avatar, int key, int heading) {
    const int other = heading ^ avatar->turned[heading];
    for (int old = 0; old < EE_HEADINGS; old++) {
        if ((old ^ avatar->turned[old]) == key) {
            avatar->turned[old] = (uint8_t)(old ^ other);
        }
    }
    avatar->turned[heading] = (uint8_t)(heading ^ key);
}

static ee_stride_end judge(ee_avatar *avatar, const ee_stride *stride, int from, bool was_hidden) {
    ee_terrain *terrain = &avatar->terrain[stride->color];
    const ee_tiling *board = &avatar->board;
    if (avatar->tile == from) {
        terrain->blocked += stride->color != board->floor;
        return EE_STRIDE_BLOCKED;
    }
    if (avatar->tile == stride->tile || (avatar->tile == stride->beyond && !was_hidden)) {
        avatar->places[stride->tile].leads = 0;
    } else if (avatar->tile != ee_avatar_landing(avatar, stride->tile)) {
        const int behind = avatar->tile - (stride->tile - from);
        if (avatar->tile == avatar->home) {
            avatar->places[stride->tile].deaths |= 1;
        } else if (was_hidden && board->colors[behind] == board->colors[from]) {
            avatar->places[from].leads = (int16_t)behind;
        } else if (stride->color != board->floor && stride->color != EE_OFF_BOARD) {
            avatar->places[stride->tile].leads = (int16_t)avatar->tile;
        }
        return EE_STRIDE_STRAYED;
    }
    terrain->entered++;
    if (stride->color != board->floor && stride->color_beyond != stride->color &&
        board->colors[stride->beyond] == stride->color) {
        terrain->pushed++;
    }
    return terrain->pushed ? EE_STRIDE_PUSHED : EE_STRIDE_ENTERED;
}

ee_stride ee_avatar_watch(ee_avatar *avatar, int64_t action, const ee_arc_view *view) {
    ee_stride stride = ee_avatar_expect(avatar, action);
    if (view->state == EE_ARC_GAME_OVER) {
        if (stride.end != EE_STRIDE_NONE) {
            avatar->places[stride.tile].deaths += avatar->places[stride.tile].deaths < 8;
            avatar->terrain[stride.color].killed++;
        }
        return (ee_stride){EE_STRIDE_NONE};
    }
    const ee_objects *before = &avatar->scenes[avatar->latest];
    avatar->latest ^= 1;
    ee_objects_read(&avatar->scenes[avatar->latest], view->frame, false);
    const int key = (int)action - EE_ARC_UP;
    motion moved = {0};
    if (key >= 0 && key < EE_HEADINGS) {
        motion motions[EE_ARC_COLORS] = {0};
        find_motions(motions, before, &avatar->scenes[avatar->latest], key);
        moved = elect(avatar, motions, key);
    }
    const int from = avatar->tile;
    const bool was_hidden = avatar->hiding;
    avatar->found = track(avatar, moved, action == EE_ARC_RESET, view->frame) ||
                    (action != EE_ARC_RESET && track_hidden(avatar, &stride, view->frame));
    if (action == EE_ARC_RESET) {
        avatar->home = avatar->tile;
        memset(avatar->turned, 0, sizeof avatar->turned);
    }
    if (!avatar->found || stride.end == EE_STRIDE_NONE) {
        return (ee_stride){EE_STRIDE_NONE};
    }
    if (moved.object && moved.length == avatar->pitch) {
        turn_key(avatar, key, moved.heading);
        memcpy(avatar->places[from].turned, avatar->turned, sizeof avatar->turned);
        avatar->places[from].left = true;
    }
    if (avatar->places[avatar->tile].left) {
        memcpy(avatar->turned, avatar->places[avatar->tile].turned, sizeof avatar->turned);
    }
    stride.end = judge(avatar, &stride, from, was_hidden);
    return stride;
}
