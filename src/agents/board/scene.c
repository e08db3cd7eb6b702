#include "agents/board/scene.h"

#include <endian.h>

const char *const ee_act_names[] = {"ENTER", "PICK", "TOGGLE", NULL};
const char *const ee_outcome_names[] = {"PASS", "NOOP", "HURT", "GOAL", "PICK", "OPEN", NULL};

static ee_status fail_unsuited(void) {
    return ee_fail(EE_BAD_INPUT, "agent_unsuited",
                   "this agent plays anonymous boards of up to %d by %d cells; give it a world "
                   "such as {\"board\": \"MiniGrid-LavaGapS7-v0\"}",
                   EE_SCENE_SIDE_LIMIT, EE_SCENE_SIDE_LIMIT);
}

/* Finds a child of `size` bytes, or of any size if that is 0. */
static const ee_space *find_bytes(size_t *offset, const ee_space *space, const char *name,
                                  size_t size) {
    const ee_space *child = space->type == EE_SPACE_DICT ? ee_space_child(space, name) : NULL;
    if (!child || child->type != EE_SPACE_BOX || child->dtype != EE_UINT8 ||
        (size && child->size != size)) {
        return NULL;
    }
    *offset = child->offset;
    return child;
}

ee_status ee_scene_open(ee_scene *scene, const ee_agent_setup *setup) {
    const ee_space *space = setup->observation_space;
    const ee_space *board = find_bytes(&scene->board_at, space, "board", 0);
    if (!board || board->rank != 2 || board->shape[0] > EE_SCENE_SIDE_LIMIT ||
        board->shape[1] > EE_SCENE_SIDE_LIMIT || !find_bytes(&scene->body_at, space, "body", 1) ||
        !find_bytes(&scene->hand_at, space, "hand", 1) ||
        !find_bytes(&scene->heading_at, space, "heading", 1) ||
        !find_bytes(&scene->position_at, space, "position", 2) ||
        setup->action_space->type != EE_SPACE_DISCRETE) {
        return fail_unsuited();
    }
    scene->height = (int)board->shape[0];
    scene->width = (int)board->shape[1];
    scene->cell_count = scene->width * scene->height;
    scene->words = (scene->cell_count + 63) / 64;
    for (int y = 0; y < scene->height; y++) {
        for (int x = 0; x < scene->width; x++) {
            const int cell = y * scene->width + x;
            if (x > 0) {
                ee_cells_flip(&scene->not_first_column, cell);
            }
            if (x + 1 < scene->width) {
                ee_cells_flip(&scene->not_last_column, cell);
            }
            if (x == 0 || y == 0 || x + 1 == scene->width || y + 1 == scene->height) {
                ee_cells_flip(&scene->ring, cell);
            }
        }
    }
    return EE_OK;
}

/* A user's own world may have these spaces too, so nothing in it is taken on trust. */
static ee_status read_pose(ee_scene *scene, const uint8_t *observation) {
    const int x = observation[scene->position_at];
    const int y = observation[scene->position_at + 1];
    if (x >= scene->width || y >= scene->height || observation[scene->body_at] >= EE_BODY_COUNT ||
        observation[scene->heading_at] >= EE_BOARD_DIRECTIONS) {
        return fail_unsuited();
    }
    scene->position = y * scene->width + x;
    scene->body = observation[scene->body_at];
    scene->heading = observation[scene->heading_at];
    scene->hand = observation[scene->hand_at];
    return EE_OK;
}

/* Adds a cell to an id (change 1) or takes it away (-1). */
static inline void account(ee_scene *scene, uint8_t id, int cell, int change) {
    ee_thing *thing = &scene->things[id];
    if (!thing->seen) {
        thing->seen = true;
        scene->ids[scene->id_count++] = id;
    }
    thing->count += change;
    thing->on_ring += ee_cells_has(&scene->ring, cell) ? change : 0;
    ee_cells_flip(&thing->cells, cell);
}

static void update_signatures(ee_scene *scene) {
    enum {
        ABSENT = 255
    };
    for (int i = 0; i < scene->id_count; i++) {
        ee_thing *thing = &scene->things[scene->ids[i]];
        const int size = (thing->count > 1) + (thing->count > 4) + (thing->count > 15);
        const int border = thing->on_ring == 0 ? 0 : 1 + (2 * thing->on_ring >= thing->count);
        const uint8_t signature =
            thing->count ? EE_SIGNATURE_MOVER * thing->mover + 4 * size + border : ABSENT;
        scene->roles_changed |= signature != thing->signature;
        thing->signature = signature;
    }
}

ee_status ee_scene_start(ee_scene *scene, const void *observation) {
    for (int i = 0; i < scene->id_count; i++) {
        scene->things[scene->ids[i]] = (ee_thing){0};
    }
    scene->id_count = 0;
    EE_TRY(read_pose(scene, observation));
    memcpy(scene->board, (const uint8_t *)observation + scene->board_at, scene->cell_count);
    for (int cell = 0; cell < scene->cell_count; cell++) {
        account(scene, scene->board[cell], cell, 1);
    }
    update_signatures(scene);
    scene->underfoot = scene->board[scene->position];
    scene->roles_changed = true;
    scene->layout_changed = true;
    return EE_OK;
}

static int list_changes(uint16_t *changes, const ee_scene *scene, const uint8_t *board) {
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7fU;
    int count = 0;
    int cell = 0;
    for (; cell + 8 <= scene->cell_count; cell += 8) {
        uint64_t before;
        uint64_t after;
        memcpy(&before, scene->board + cell, sizeof before);
        memcpy(&after, board + cell, sizeof after);
        const uint64_t difference = le64toh(before ^ after);
        uint64_t marks = (((difference & low_bits) + low_bits) | difference) & ~low_bits;
        for (; marks; marks &= marks - 1) {
            changes[count++] = (uint16_t)(cell + __builtin_ctzll(marks) / 8);
        }
    }
    for (; cell < scene->cell_count; cell++) {
        if (scene->board[cell] != board[cell]) {
            changes[count++] = (uint16_t)cell;
        }
    }
    return count;
}

/* Of the ids in cells that changed by themselves, the commonest is the ground the others cross. */
static void mark_movers(ee_scene *scene, const uint8_t *board, const uint16_t *changes, int count,
                        int touched) {
    int highest = 0;
    for (int i = 0; i < count; i++) {
        if (changes[i] != touched) {
            const int before = scene->things[scene->board[changes[i]]].count;
            const int after = scene->things[board[changes[i]]].count;
            highest = before > highest ? before : highest;
            highest = after > highest ? after : highest;
        }
    }
    for (int i = 0; i < count; i++) {
        if (changes[i] != touched) {
            ee_thing *before = &scene->things[scene->board[changes[i]]];
            ee_thing *after = &scene->things[board[changes[i]]];
            before->mover |= before->count < highest;
            after->mover |= after->count < highest;
        }
    }
}

static void follow_board(ee_scene *scene, const uint8_t *board, int touched) {
    uint16_t changes[EE_SCENE_CELL_LIMIT];
    const int count = list_changes(changes, scene, board);
    mark_movers(scene, board, changes, count, touched);
    for (int i = 0; i < count; i++) {
        const int cell = changes[i];
        account(scene, scene->board[cell], cell, -1);
        account(scene, board[cell], cell, 1);
        scene->board[cell] = board[cell];
    }
    update_signatures(scene);
}

ee_status ee_scene_advance(ee_scene *scene, ee_outcome *outcome, const ee_move *move,
                           const ee_turn *turn) {
    const int position = scene->position;
    const uint8_t hand = scene->hand;
    EE_TRY(read_pose(scene, turn->observation));
    scene->roles_changed = scene->hand != hand;
    scene->layout_changed = scene->position != position;
    const uint8_t *board = (const uint8_t *)turn->observation + scene->board_at;
    if (memcmp(board, scene->board, scene->cell_count) != 0) {
        scene->layout_changed = true;
        follow_board(scene, board, move->cell);
    }

    if (move->act >= EE_ACT_COUNT) {
        *outcome = EE_OUTCOME_UNKNOWN;
    } else if (turn->reward > 0) {
        *outcome = EE_OUTCOME_GOAL;
    } else if (turn->terminated) {
        *outcome = EE_OUTCOME_HURT;
    } else if (move->act == EE_ACT_ENTER) {
        *outcome = scene->position != position ? EE_OUTCOME_PASS : EE_OUTCOME_NOOP;
    } else if (move->act == EE_ACT_PICK) {
        *outcome = scene->hand && scene->hand != hand ? EE_OUTCOME_PICK : EE_OUTCOME_NOOP;
    } else {
        *outcome = scene->board[move->cell] != move->subject ? EE_OUTCOME_OPEN : EE_OUTCOME_NOOP;
    }
    return EE_OK;
}

int ee_scene_neighbour(const ee_scene *scene, int cell, int direction) {
    switch (direction) {
    case EE_BOARD_EAST:
        return ee_cells_has(&scene->not_last_column, cell) ? cell + 1 : EE_NO_CELL;
    case EE_BOARD_SOUTH:
        return cell + scene->width < scene->cell_count ? cell + scene->width : EE_NO_CELL;
    case EE_BOARD_WEST:
        return ee_cells_has(&scene->not_first_column, cell) ? cell - 1 : EE_NO_CELL;
    default:
        return cell >= scene->width ? cell - scene->width : EE_NO_CELL;
    }
}

ee_move ee_scene_aim(const ee_scene *scene, ee_intent intent) {
    static const int actions[] = {[EE_ACT_ENTER] = EE_BOARD_FORWARD,
                                  [EE_ACT_PICK] = EE_BOARD_PICKUP,
                                  [EE_ACT_TOGGLE] = EE_BOARD_TOGGLE,
                                  [EE_ACT_DROP] = EE_BOARD_DROP};
    const bool slider = scene->body == EE_BODY_SLIDER;
    const ee_act act = intent.act;
    const int direction = intent.direction;
    if (act == EE_ACT_NONE) {
        return ee_move_plain(slider ? (int)EE_BOARD_EAST : (int)EE_BOARD_LEFT);
    }
    if (!slider && direction != scene->heading) {
        const bool clockwise = direction == (scene->heading + 1) % EE_BOARD_DIRECTIONS;
        return ee_move_plain(clockwise ? EE_BOARD_RIGHT : EE_BOARD_LEFT);
    }
    const int cell = ee_scene_neighbour(scene, scene->position, direction);
    const uint8_t subject = scene->board[cell];
    return (ee_move){.action = slider ? direction : actions[act],
                     .act = act,
                     .cell = cell,
                     .subject = subject,
                     .signature = scene->things[subject].signature,
                     .hand = act == EE_ACT_ENTER ? 0 : scene->hand};
}
