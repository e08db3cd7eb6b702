#include "agents/explorer/plan.h"

#include "agents/board/route.h"

/* Below these, a rank is the number of its act. */
enum {
    RANK_FIRST_PICK = EE_ACT_COUNT,
    RANK_OPEN,
    RANK_FETCH_TOOL,
    RANK_NONE
};

enum {
    GOALS,
    PROBES
};

typedef struct view {
    ee_explorer_plan *plan;
    ee_beliefs *beliefs;
    const ee_scene *scene;
    bool doubt;
} view;

/* Doubt tests wrong advice, but never a warning. */
static ee_outcome weigh(const view *self, ee_belief belief) {
    const bool stands = !self->doubt || belief.tried || belief.outcome == EE_OUTCOME_HURT;
    return stands ? belief.outcome : EE_OUTCOME_UNKNOWN;
}

static ee_outcome believed(const view *self, uint8_t id, ee_act act) {
    return weigh(self, self->plan->beliefs[id][act]);
}

static ee_belief ask(const view *self, uint8_t id, ee_act act, uint8_t hand) {
    const ee_belief belief = ee_beliefs_get(self->beliefs, self->scene, id, act, hand);
    self->plan->queries[belief.outcome] += !belief.tried && !self->doubt;
    return belief;
}

static bool on_board(const ee_scene *scene, uint8_t id) {
    return scene->things[id].count > 0;
}

static bool opens_something(const view *self, uint8_t tool) {
    for (int i = 0; i < self->scene->id_count; i++) {
        const uint8_t id = self->scene->ids[i];
        if (id != tool && on_board(self->scene, id) &&
            believed(self, id, EE_ACT_ENTER) != EE_OUTCOME_PASS) {
            const ee_outcome outcome = weigh(self, ask(self, id, EE_ACT_TOGGLE, tool));
            if (outcome == EE_OUTCOME_UNKNOWN || outcome == EE_OUTCOME_OPEN) {
                return true;
            }
        }
    }
    return false;
}

static int act_count(const ee_scene *scene) {
    return scene->body == EE_BODY_HANDED ? EE_ACT_COUNT : 1;
}

static int first_act_believed(const view *self, uint8_t id, ee_outcome outcome) {
    for (int act = 0; act < act_count(self->scene); act++) {
        if (believed(self, id, act) == outcome) {
            return act;
        }
    }
    return RANK_NONE;
}

static int probe_rank(const view *self, uint8_t id) {
    const int unknown = first_act_believed(self, id, EE_OUTCOME_UNKNOWN);
    if (unknown != RANK_NONE || self->scene->body != EE_BODY_HANDED) {
        return unknown;
    }
    const ee_belief pick = self->plan->beliefs[id][EE_ACT_PICK];
    const bool portable = weigh(self, pick) == EE_OUTCOME_PICK;
    if (portable && !pick.tried) {
        return RANK_FIRST_PICK;
    }
    /* Picking can be undone, whereas toggling destroys a box. */
    if (believed(self, id, EE_ACT_TOGGLE) == EE_OUTCOME_OPEN &&
        (pick.tried || pick.outcome == EE_OUTCOME_NOOP || pick.outcome == EE_OUTCOME_HURT)) {
        return RANK_OPEN;
    }
    const bool wanted = portable && id != self->scene->hand && opens_something(self, id);
    return wanted ? RANK_FETCH_TOOL : RANK_NONE;
}

static void list_offers(ee_offers *offers, const view *self) {
    offers->counts[GOALS] = 0;
    offers->counts[PROBES] = 0;
    for (int i = 0; i < self->scene->id_count; i++) {
        const uint8_t id = self->scene->ids[i];
        if (!on_board(self->scene, id) || believed(self, id, EE_ACT_ENTER) == EE_OUTCOME_PASS) {
            continue;
        }
        const int goal = first_act_believed(self, id, EE_OUTCOME_GOAL);
        const int kind = goal != RANK_NONE ? GOALS : PROBES;
        offers->ranks[id] = (uint8_t)(kind == GOALS ? goal : probe_rank(self, id));
        if (offers->ranks[id] != RANK_NONE) {
            offers->ids[kind][offers->counts[kind]++] = id;
        }
    }
}

void ee_explorer_consult(ee_explorer_plan *plan, ee_beliefs *beliefs, const ee_scene *scene) {
    const view self = {plan, beliefs, scene, false};
    memset(plan->queries, 0, sizeof plan->queries);
    for (int i = 0; i < scene->id_count; i++) {
        const uint8_t id = scene->ids[i];
        for (int act = 0; on_board(scene, id) && act < act_count(scene); act++) {
            plan->beliefs[id][act] = ask(&self, id, act, act == EE_ACT_TOGGLE ? scene->hand : 0);
        }
    }
    list_offers(&plan->offers, &self);
    plan->has_doubted = false;
}

static bool walkable(const ee_explorer_plan *plan, const ee_scene *scene, uint8_t id) {
    return on_board(scene, id) && plan->beliefs[id][EE_ACT_ENTER].outcome == EE_OUTCOME_PASS;
}

/* Aims at the first neighbour that shows the most numerous walkable id. */
static bool choose_drop(ee_explorer_plan *plan, const ee_scene *scene) {
    int floor = -1;
    int most = 0;
    for (int i = 0; i < scene->id_count; i++) {
        const uint8_t id = scene->ids[i];
        const int count = scene->things[id].count;
        if (walkable(plan, scene, id) && (count > most || (count == most && id < floor))) {
            floor = id;
            most = count;
        }
    }
    for (int direction = 0; direction < EE_BOARD_DIRECTIONS; direction++) {
        const int cell = ee_scene_neighbour(scene, scene->position, direction);
        if (cell != EE_NO_CELL && scene->board[cell] == floor) {
            plan->intent = (ee_intent){EE_ACT_DROP, direction};
            return true;
        }
    }
    return false;
}

static bool choose_option(ee_explorer_plan *plan, const ee_scene *scene, const ee_offers *offers,
                          int kind) {
    static const ee_act acts[RANK_NONE] = {EE_ACT_ENTER, EE_ACT_PICK,   EE_ACT_TOGGLE,
                                           EE_ACT_PICK,  EE_ACT_TOGGLE, EE_ACT_PICK};
    if (offers->counts[kind] == 0) {
        return false;
    }
    ee_cells ground = {0};
    for (int i = 0; i < scene->id_count; i++) {
        if (walkable(plan, scene, scene->ids[i])) {
            ee_cells_add(scene, &ground, &scene->things[scene->ids[i]].cells);
        }
    }
    ee_cells wanted = {0};
    for (int i = 0; i < offers->counts[kind]; i++) {
        ee_cells_add(scene, &wanted, &scene->things[offers->ids[kind][i]].cells);
    }
    ee_flood flood;
    if (!ee_flood_from(&flood, scene, scene->position, &ground, &wanted)) {
        return false;
    }
    const int target = ee_flood_best(&flood, scene, offers->ranks);
    const ee_route route = ee_route_to(scene, &flood, target);
    plan->intent.act = route.arrived ? acts[offers->ranks[scene->board[target]]] : EE_ACT_ENTER;
    plan->intent.direction = route.direction;
    if (plan->intent.act == EE_ACT_PICK && scene->hand) {
        choose_drop(plan, scene);
    }
    return true;
}

static void choose_idle(ee_explorer_plan *plan, const ee_scene *scene) {
    plan->intent.act = EE_ACT_NONE;
    if (scene->body != EE_BODY_SLIDER) {
        if (scene->hand) {
            choose_drop(plan, scene);
        }
        return;
    }
    for (int direction = 0; direction < EE_BOARD_DIRECTIONS; direction++) {
        const int cell = ee_scene_neighbour(scene, scene->position, direction);
        if (cell != EE_NO_CELL && walkable(plan, scene, scene->board[cell])) {
            plan->intent = (ee_intent){EE_ACT_ENTER, direction};
            return;
        }
    }
}

void ee_explorer_choose(ee_explorer_plan *plan, ee_beliefs *beliefs, const ee_scene *scene) {
    if (choose_option(plan, scene, &plan->offers, GOALS) ||
        choose_option(plan, scene, &plan->offers, PROBES)) {
        return;
    }
    if (!plan->has_doubted) {
        list_offers(&plan->doubted, &(view){plan, beliefs, scene, true});
        plan->has_doubted = true;
    }
    if (!choose_option(plan, scene, &plan->doubted, GOALS) &&
        !choose_option(plan, scene, &plan->doubted, PROBES)) {
        choose_idle(plan, scene);
    }
}
