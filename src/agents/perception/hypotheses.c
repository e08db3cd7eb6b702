#include "agents/perception/hypotheses.h"

const char *const ee_effect_names[] = {"blocked", "passed",  "pushed", "removed",
                                       "nothing", "changed", "level",  "game_over"};

static ee_follower *find_follower(ee_guesses *hypotheses, const ee_object *object) {
    for (size_t i = 0; i < hypotheses->follower_count; i++) {
        const ee_object *known = &hypotheses->followers[i].object;
        if (known->shape == object->shape && known->color == object->color) {
            return &hypotheses->followers[i];
        }
    }
    return NULL;
}

/* A shift that finds no room takes the place of the least seen. */
static void count_shift(ee_shift *shifts, int dx, int dy) {
    size_t i = 0;
    while (i + 1 < EE_SHIFTS && shifts[i].seen && (shifts[i].dx != dx || shifts[i].dy != dy)) {
        i++;
    }
    const bool known = shifts[i].dx == dx && shifts[i].dy == dy;
    const ee_shift counted = {dx, dy, known ? shifts[i].seen + 1 : 1};
    for (; i > 0 && shifts[i - 1].seen < counted.seen; i--) {
        shifts[i] = shifts[i - 1];
    }
    shifts[i] = counted;
}

static void count_moves(ee_guesses *hypotheses, const ee_transition *transition) {
    bool counted[EE_FOLLOWERS] = {0}; /* twins that move together are one piece of evidence */
    for (size_t i = 0; i < transition->before->count; i++) {
        if (transition->changes->fates[i] != EE_FATE_MOVED) {
            continue;
        }
        const ee_object *old = &transition->before->objects[i];
        const ee_object *now = &transition->after->objects[transition->changes->heirs[i]];
        ee_follower *follower = find_follower(hypotheses, old);
        if (!follower && hypotheses->follower_count < EE_FOLLOWERS) {
            follower = &hypotheses->followers[hypotheses->follower_count++];
        }
        if (follower && !counted[follower - hypotheses->followers]) {
            counted[follower - hypotheses->followers] = true;
            follower->object = *now;
            count_shift(follower->shifts[transition->action.id], now->left - old->left,
                        now->top - old->top);
        }
    }
}

static ee_effect effect_of(const ee_transition *transition, ee_effect otherwise) {
    if (transition->level_won) {
        return EE_EFFECT_LEVEL;
    }
    return transition->game_over ? EE_EFFECT_GAME_OVER : otherwise;
}

static ee_effect effect_of_touch(const ee_changes *changes, size_t mover, size_t touched) {
    if (changes->fates[mover] == EE_FATE_KEPT) {
        return EE_EFFECT_BLOCKED;
    }
    if (changes->fates[touched] == EE_FATE_MOVED) {
        return EE_EFFECT_PUSHED;
    }
    return changes->fates[touched] == EE_FATE_REMOVED ? EE_EFFECT_REMOVED : EE_EFFECT_PASSED;
}

/* Counts each colour that lay where the action usually takes this object. */
static void count_touches(ee_guesses *hypotheses, const ee_transition *transition, size_t mover,
                          ee_shift shift) {
    const ee_objects *scene = transition->before;
    const ee_object *object = &scene->objects[mover];
    bool counted[EE_ARC_COLORS] = {0};
    for (int y = object->top; y <= object->bottom; y++) {
        for (int x = object->left; x <= object->right; x++) {
            const unsigned to_x = (unsigned)(x + shift.dx);
            const unsigned to_y = (unsigned)(y + shift.dy);
            if (scene->owner[y * EE_ARC_SIDE + x] != mover || to_x >= EE_ARC_SIDE ||
                to_y >= EE_ARC_SIDE) {
                continue;
            }
            const uint16_t touched = scene->owner[to_y * EE_ARC_SIDE + to_x];
            const uint8_t color = scene->objects[touched].color;
            if (touched != mover && !counted[color]) {
                counted[color] = true;
                const ee_effect effect = effect_of_touch(transition->changes, mover, touched);
                hypotheses->contacts[object->color][color][effect_of(transition, effect)]++;
            }
        }
    }
}

void ee_guesses_update(ee_guesses *hypotheses, const ee_transition *transition) {
    const ee_arc_action action = transition->action;
    const ee_objects *scene = transition->before;
    if (action.id == EE_ARC_RESET) {
        return;
    }
    /* After a win the frame shows another level, where nothing has moved. */
    if (!transition->level_won) {
        hypotheses->tries[action.id]++;
        count_moves(hypotheses, transition);
    }
    if (action.id == EE_ARC_CLICK) {
        const uint8_t color = scene->objects[scene->owner[action.y * EE_ARC_SIDE + action.x]].color;
        const ee_effect effect = transition->changes->cells ? EE_EFFECT_CHANGED : EE_EFFECT_NOTHING;
        hypotheses->contacts[EE_BY_CLICK][color][effect_of(transition, effect)]++;
        return;
    }
    for (size_t i = 0; i < scene->count; i++) {
        const ee_follower *follower = find_follower(hypotheses, &scene->objects[i]);
        if (follower && follower->shifts[action.id][0].seen) {
            count_touches(hypotheses, transition, i, follower->shifts[action.id][0]);
        }
    }
}
