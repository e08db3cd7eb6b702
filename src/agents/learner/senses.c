#include "agents/learner/senses.h"

static bool is_view(const ee_space *image) {
    return image && image->type == EE_SPACE_BOX && image->dtype == EE_UINT8 && image->rank == 3 &&
           image->shape[0] == image->shape[1] && image->shape[0] % 2 && image->shape[0] >= 3 &&
           image->shape[0] <= 63 && image->shape[2] == 3;
}

ee_status ee_grid_senses_open(ee_grid_senses *out, const ee_agent_setup *setup) {
    const ee_space *observation = setup->observation_space;
    const ee_space *action = setup->action_space;
    *out = (ee_grid_senses){0};
    if (observation->type == EE_SPACE_DICT) {
        out->image = ee_space_child(observation, "image");
        out->mission = ee_space_child(observation, "mission");
    }
    if (!is_view(out->image) || !out->mission || out->mission->type != EE_SPACE_TEXT) {
        return ee_fail(EE_BAD_INPUT, "agent_unsuited",
                       "the learner needs MiniGrid's standard observation: a Dict with a partial "
                       "view as \"image\" and text as \"mission\"; remove wrappers that change it");
    }
    if (action->type != EE_SPACE_DISCRETE || action->low[0] != 0 ||
        action->high[0] < EE_GO_FORWARD || action->high[0] >= EE_LEARNER_ACTIONS) {
        return ee_fail(EE_BAD_INPUT, "agent_unsuited",
                       "the learner needs 3 to %d discrete actions, of which 0, 1 and 2 are left, "
                       "right and forward",
                       EE_LEARNER_ACTIONS);
    }
    out->actions = (int)action->high[0] + 1;
    return EE_OK;
}

ee_percept ee_grid_senses_read(const ee_grid_senses *senses, const void *observation) {
    const char *bytes = observation;
    const int side = (int)senses->image->shape[0];
    const int own = side / 2 * side + side - 1;
    uint32_t letters;
    memcpy(&letters, bytes + senses->mission->offset, sizeof letters);
    return (ee_percept){.depth = side - 1,
                        .reach = side / 2,
                        .own = (const ee_sight *)(bytes + senses->image->offset) + own,
                        .mission = bytes + senses->mission->offset + sizeof letters,
                        .letters = letters};
}
