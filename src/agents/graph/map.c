#include "agents/graph/map.h"

enum {
    LARGEST_BUTTON = 200, /* cells; a larger area is clicked at random places */
    SCENERY_CLICKS = 12,
    TILE_CLICKS = 64,
    SMALLEST_TILE = 4 /* cells a side */
};

void ee_map_clear(ee_map *map) {
    map->count = 0;
    memset(map->slots, 0, sizeof map->slots);
    memset(map->tried, 0, sizeof map->tried);
    memset(map->experiments, 0, sizeof map->experiments);
}

static size_t slot_of(const ee_map *map, uint64_t code) {
    size_t slot = (code >> 32) % EE_COUNT(map->slots);
    while (map->slots[slot] && map->states[map->slots[slot] - 1].code != code) {
        slot = (slot + 1) % EE_COUNT(map->slots);
    }
    return slot;
}

int ee_map_find(const ee_map *map, uint64_t code) {
    return map->slots[slot_of(map, code)] - 1;
}

static uint16_t trait_of(const ee_object *object) {
    return (uint16_t)ee_mix(object->shape, object->color << 16 | object->top << 8 | object->left);
}

static bool is_piece(const ee_object *object) {
    return object->color < EE_ARC_COLORS && object->size <= LARGEST_BUTTON;
}

static void choose_traits(const ee_map *map, ee_state *state, const ee_objects *scene) {
    uint32_t counts[EE_MAP_TRAITS];
    for (size_t i = 0; i < EE_MAP_TRAITS; i++) {
        state->traits[i] = trait_of(&scene->objects[0]);
        counts[i] = UINT32_MAX;
    }
    for (size_t i = 0; i < scene->count; i++) {
        if (!is_piece(&scene->objects[i])) {
            continue;
        }
        const uint16_t trait = trait_of(&scene->objects[i]);
        size_t worst = 0;
        for (size_t j = 1; j < EE_MAP_TRAITS; j++) {
            worst = counts[j] > counts[worst] ? j : worst;
        }
        if (map->experiments[trait] < counts[worst]) {
            counts[worst] = map->experiments[trait];
            state->traits[worst] = trait;
        }
    }
}

static void add_move(ee_state *state, ee_graph_move move, uint64_t kind) {
    move.kind = (uint32_t)kind;
    move.spot = (uint32_t)ee_mix(kind, move.x << 8 | move.y);
    move.target = EE_NOWHERE;
    state->moves[state->move_count++] = move;
}

static void add_area_click(ee_state *state, const ee_objects *scene, ee_arc_action click,
                           bool scenery) {
    const ee_object *object = &scene->objects[scene->owner[click.y * EE_ARC_SIDE + click.x]];
    if (object->color < EE_ARC_COLORS &&
        !(is_piece(object) && (scenery || (object->x == click.x && object->y == click.y)))) {
        const ee_graph_move move = {.id = EE_ARC_CLICK,
                                    .x = (uint8_t)click.x,
                                    .y = (uint8_t)click.y,
                                    .color = object->color,
                                    .scenery = scenery};
        add_move(state, move, ee_mix(EE_ARC_CLICK, object->color));
    }
}

/* The tiles of objects that have several, those of the floor included. */
static void add_tile_clicks(ee_state *state, const ee_objects *scene, const ee_tiling *board,
                            uint64_t *generator) {
    const int area = board->lattice.pitch * board->lattice.pitch;
    const int count = board->count < TILE_CLICKS ? board->count : TILE_CLICKS;
    for (int i = 0; i < count; i++) {
        const size_t index = count == board->count
                                 ? (size_t)i
                                 : ee_splitmix64_below(generator, (uint64_t)board->count);
        const ee_arc_action click = ee_tiling_click(board, board->tiles[index]);
        const ee_object *object = &scene->objects[scene->owner[click.y * EE_ARC_SIDE + click.x]];
        if (object->size > area || !is_piece(object)) {
            add_area_click(state, scene, click, object->size > EE_ARC_CELLS / 4);
        }
    }
}

static void add_clicks(ee_state *state, const ee_objects *scene, const ee_tiling *board,
                       uint64_t *generator) {
    const bool tiled = board->count && board->lattice.pitch >= SMALLEST_TILE;
    if (tiled) {
        add_tile_clicks(state, scene, board, generator);
    }
    for (size_t i = 0; !tiled && i < SCENERY_CLICKS; i++) {
        const int64_t cell = (int64_t)ee_splitmix64_below(generator, EE_ARC_CELLS);
        add_area_click(state, scene,
                       (ee_arc_action){EE_ARC_CLICK, cell % EE_ARC_SIDE, cell / EE_ARC_SIDE}, true);
    }
    /* Where there are too many, specks are the first to go. */
    for (int specks = 0; specks < 2; specks++) {
        const size_t start = ee_splitmix64_below(generator, scene->count);
        for (size_t i = 0; i < scene->count && state->move_count < EE_MAP_MOVES; i++) {
            const ee_object *object = &scene->objects[(start + i) % scene->count];
            if (is_piece(object) && (object->size < 3) == specks) {
                const ee_graph_move move = {
                    .id = EE_ARC_CLICK, .x = object->x, .y = object->y, .color = object->color};
                add_move(state, move, ee_object_look(object));
            }
        }
    }
}

int ee_map_add(ee_map *map, uint64_t code, const ee_objects *scene, const ee_tiling *board,
               const uint8_t *action_mask, uint64_t *generator) {
    map->slots[slot_of(map, code)] = (int16_t)(map->count + 1);
    ee_state *state = &map->states[map->count];
    state->code = code;
    state->rules_tried = 0;
    state->arrival = state->arrival_spot = 0;
    state->parent = EE_NOWHERE;
    state->move_count = 0;
    state->exit_count = 0;
    /* Undo is left out: where it leads depends on the way here, and that state is known. */
    for (int id = EE_ARC_UP; id <= EE_ARC_INTERACT; id++) {
        if (action_mask[id]) {
            add_move(state, (ee_graph_move){.id = (uint8_t)id}, ee_mix(id, 0));
        }
    }
    if (action_mask[EE_ARC_CLICK]) {
        add_clicks(state, scene, board, generator);
    }
    choose_traits(map, state, scene);
    return map->count++;
}

void ee_state_link(ee_state *state, ee_graph_move *move, int target) {
    move->target = (int16_t)target;
    if (target != EE_NOWHERE && !move->listed) {
        move->listed = true;
        state->exits[state->exit_count++] = (uint8_t)(move - state->moves);
    }
}

void ee_map_count_experiment(ee_map *map, const ee_objects *scene) {
    for (size_t i = 0; i < scene->count; i++) {
        uint16_t *count = &map->experiments[trait_of(&scene->objects[i])];
        *count += *count < UINT16_MAX;
    }
}

float ee_map_freshness(const ee_map *map, const ee_state *state) {
    uint16_t least = UINT16_MAX;
    for (size_t i = 0; i < EE_MAP_TRAITS; i++) {
        const uint16_t count = map->experiments[state->traits[i]];
        least = count < least ? count : least;
    }
    return 4 / (4 + (float)least);
}
