#include "agents/prober/choice.h"

#include "agents/board/route.h"

static ee_outcome tried(const ee_outlook *outlook, uint8_t id, ee_act act, uint8_t hand) {
    const ee_count *count = ee_counts_find(&outlook->tally, ee_triple(id, act, hand));
    return count ? ee_count_commonest(count) : EE_OUTCOME_UNKNOWN;
}

/* What is left to gain from an act. Only an opening is worth repeating, on the next such door. */
static ee_promise remaining(const ee_outlook *outlook, uint8_t id, ee_act act, uint8_t hand) {
    const ee_outcome outcome = tried(outlook, id, act, hand);
    if (outcome == EE_OUTCOME_UNKNOWN) {
        return outlook->promises[id][act];
    }
    return outcome == EE_OUTCOME_OPEN ? EE_PROMISE_SAFE : EE_PROMISE_BARRED;
}

static void update_id(ee_outlook *outlook, const ee_scene *scene, uint8_t id) {
    ee_promise left[EE_ACT_COUNT] = {remaining(outlook, id, EE_ACT_ENTER, 0), EE_PROMISE_BARRED,
                                     EE_PROMISE_BARRED};
    if (scene->body == EE_BODY_HANDED) {
        left[EE_ACT_PICK] = remaining(outlook, id, EE_ACT_PICK, 0);
        left[EE_ACT_TOGGLE] = remaining(outlook, id, EE_ACT_TOGGLE, scene->hand);
    }
    int best = EE_ACT_ENTER;
    for (int act = EE_ACT_PICK; act < EE_ACT_COUNT; act++) {
        best = left[act] < left[best] ? act : best;
    }
    outlook->walkable[id] = left[EE_ACT_ENTER] == EE_PROMISE_GROUND ||
                            tried(outlook, id, EE_ACT_ENTER, 0) == EE_OUTCOME_PASS;
    outlook->best_promise[id] = outlook->walkable[id] ? EE_PROMISE_BARRED : left[best];
    /* Toggling may shut a way or destroy a thing, so any harmless act on it comes first. */
    for (int act = EE_ACT_ENTER; best == EE_ACT_TOGGLE && act < EE_ACT_TOGGLE; act++) {
        best = left[act] <= EE_PROMISE_FUTILE ? act : best;
    }
    outlook->best_act[id] = (uint8_t)best;
}

void ee_outlook_update(ee_outlook *outlook, const ee_scene *scene) {
    for (int i = 0; i < scene->id_count; i++) {
        update_id(outlook, scene, scene->ids[i]);
    }
}

typedef struct search {
    const ee_outlook *outlook;
    const ee_scene *scene;
    ee_cells ground;
} search;

static bool can_reach(const search *self, const ee_cells *ground, const ee_cells *wanted) {
    ee_flood flood;
    return ee_flood_from(&flood, self->scene, self->scene->position, ground, wanted);
}

static int count_reach(const search *self, int blocked) {
    ee_cells ground = self->ground;
    ee_cells_flip(&ground, blocked);
    ee_flood flood;
    ee_flood_from(&flood, self->scene, self->scene->position, &ground, &(ee_cells){0});
    int count = 0;
    for (int i = 0; i < self->scene->words; i++) {
        count += __builtin_popcountll(flood.reached.words[i]);
    }
    return count;
}

/* Frees the hand onto the neighbouring floor that cuts off the least, if there is any. */
static void aim_drop(ee_intent *intent, const search *self) {
    const ee_scene *scene = self->scene;
    int most = 0;
    for (int direction = 0; direction < EE_BOARD_DIRECTIONS; direction++) {
        const int cell = ee_scene_neighbour(scene, scene->position, direction);
        if (cell != EE_NO_CELL && scene->board[cell] == scene->underfoot &&
            ee_cells_has(&self->ground, cell)) {
            const int reach = count_reach(self, cell);
            *intent = reach > most ? (ee_intent){EE_ACT_DROP, direction} : *intent;
            most = reach > most ? reach : most;
        }
    }
}

/* Heads for the nearest wanted cell, to pick it up or else to try its best act. */
static bool approach(ee_intent *out, const search *self, const ee_cells *wanted, bool fetch) {
    const ee_scene *scene = self->scene;
    ee_flood flood;
    if (!ee_flood_from(&flood, scene, scene->position, &self->ground, wanted)) {
        return false;
    }
    const int target = ee_flood_best(&flood, scene, self->outlook->best_act);
    const ee_route route = ee_route_to(scene, &flood, target);
    const ee_act act = fetch ? EE_ACT_PICK : self->outlook->best_act[scene->board[target]];
    *out = (ee_intent){route.arrived ? act : EE_ACT_ENTER, route.direction};
    if (out->act == EE_ACT_PICK && scene->hand) {
        aim_drop(out, self);
    }
    return true;
}

static bool has_use(const search *self, uint8_t tool, ee_promise promise) {
    for (int i = 0; i < self->scene->id_count; i++) {
        const uint8_t id = self->scene->ids[i];
        if (id != tool && !self->outlook->walkable[id] &&
            remaining(self->outlook, id, EE_ACT_TOGGLE, tool) == promise &&
            can_reach(self, &self->ground, &self->scene->things[id].cells)) {
            return true;
        }
    }
    return false;
}

static bool fetch_tool(ee_intent *out, const search *self, ee_promise promise) {
    const ee_scene *scene = self->scene;
    ee_cells tools = {0};
    bool any = false;
    for (int i = 0; scene->body == EE_BODY_HANDED && i < scene->id_count; i++) {
        const uint8_t id = scene->ids[i];
        if (scene->things[id].count && id != scene->hand &&
            tried(self->outlook, id, EE_ACT_PICK, 0) == EE_OUTCOME_PICK &&
            has_use(self, id, promise)) {
            ee_cells_add(scene, &tools, &scene->things[id].cells);
            any = true;
        }
    }
    return any && approach(out, self, &tools, true);
}

static bool only_movers_block(const search *self, const ee_cells *wanted) {
    ee_cells ground = self->ground;
    for (int i = 0; i < self->scene->id_count; i++) {
        const ee_thing *thing = &self->scene->things[self->scene->ids[i]];
        if (thing->mover) {
            ee_cells_add(self->scene, &ground, &thing->cells);
        }
    }
    return can_reach(self, &ground, wanted);
}

/* A slider cannot stand still, so it takes the least harmful step. */
static ee_intent idle(const search *self) {
    const ee_scene *scene = self->scene;
    ee_intent intent = {EE_ACT_NONE};
    int least = EE_PROMISE_BARRED + 1;
    for (int direction = 0; scene->body == EE_BODY_SLIDER && direction < EE_BOARD_DIRECTIONS;
         direction++) {
        const int cell = ee_scene_neighbour(scene, scene->position, direction);
        if (cell == EE_NO_CELL) {
            continue;
        }
        const uint8_t id = scene->board[cell];
        const bool survived = tried(self->outlook, id, EE_ACT_ENTER, 0) != EE_OUTCOME_UNKNOWN;
        const int danger = survived ? EE_PROMISE_GROUND : self->outlook->promises[id][EE_ACT_ENTER];
        intent = danger < least ? (ee_intent){EE_ACT_ENTER, direction} : intent;
        least = danger < least ? danger : least;
    }
    return intent;
}

ee_intent ee_outlook_choose(const ee_outlook *outlook, const ee_scene *scene) {
    search self = {outlook, scene};
    for (int i = 0; i < scene->id_count; i++) {
        if (outlook->walkable[scene->ids[i]]) {
            ee_cells_add(scene, &self.ground, &scene->things[scene->ids[i]].cells);
        }
    }
    for (ee_promise promise = EE_PROMISE_SAFE; promise < EE_PROMISE_BARRED; promise++) {
        ee_cells wanted = {0};
        bool any = false;
        for (int i = 0; i < scene->id_count; i++) {
            const ee_thing *thing = &scene->things[scene->ids[i]];
            if (thing->count && outlook->best_promise[scene->ids[i]] == promise) {
                ee_cells_add(scene, &wanted, &thing->cells);
                any = true;
            }
        }
        ee_intent intent;
        if ((any && approach(&intent, &self, &wanted, false)) ||
            fetch_tool(&intent, &self, promise)) {
            return intent;
        }
        if (any && promise == EE_PROMISE_SAFE && only_movers_block(&self, &wanted)) {
            break;
        }
    }
    return idle(&self);
}
