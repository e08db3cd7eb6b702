#include "worlds/body/body.h"

enum {
    /* Restores are free, so something else must end a case. A restore before each step of the
     * budget, and the answer, need 25 turns. */
    TURN_LIMIT = 32
};

typedef struct body_world {
    ee_world base;
    ee_body_cases cases;
    uint64_t steps;
} body_world;

typedef struct body_state {
    ee_body_case truth;
    uint8_t values[EE_CHANNELS];
    uint8_t calibration[EE_CALIBRATION_ROWS][EE_CHANNELS];
    uint8_t steps, turns;
    bool restored, terminal;
    ee_label answer;
} body_state;

static const char *const LABELS[] = {"nominal", "external", "own", "mixed", "unknown"};

static void sense(const body_state *body, ee_step *out) {
    ee_body_observation seen = {
        .steps_left = body->steps < EE_BODY_BUDGET ? EE_BODY_BUDGET - body->steps : 0,
    };
    for (ee_channel channel = 0; channel < EE_CHANNELS; channel++) {
        seen.bands[channel] = (uint8_t)ee_body_band(channel, body->values[channel]);
    }
    memcpy(seen.calibration, body->calibration, sizeof seen.calibration);
    memcpy(out->observation, &seen, sizeof seen);
}

static void restore(body_state *body) {
    memcpy(body->values, body->truth.initial, sizeof body->values);
    body->restored = true;
}

static void move(body_state *body, int action) {
    for (ee_channel channel = 0; channel < EE_CHANNELS; channel++) {
        const ee_fault fault = ee_body_fault(channel, body->truth.condition);
        const int value =
            ee_body_advance(channel, fault, body->values[channel], action, body->restored);
        body->values[channel] = (uint8_t)value;
        body->terminal = body->terminal || ee_body_terminal(channel, value);
    }
    body->restored = false;
    body->steps++;
}

/* The judge. It sees the answer and the truth, and nothing of how the agent got there. */
static bool is_correct(const body_state *body) {
    return body->answer == ee_body_label(body->truth.condition);
}

static ee_status reset(ee_world *world, void *state, ee_step *out, uint64_t seed) {
    body_state *body = state;
    *body = (body_state){.truth = ee_body_world_case(world, seed), .answer = EE_LABEL_UNKNOWN};
    for (ee_channel channel = 0; channel < EE_CHANNELS; channel++) {
        ee_body_calibrate(body->calibration, channel, body->truth.initial[channel]);
    }
    restore(body);
    sense(body, out);
    return EE_OK;
}

static ee_status step(ee_world *world, void *state, ee_step *out, const void *action) {
    body_state *body = state;
    int64_t chosen;
    memcpy(&chosen, action, sizeof chosen);
    out->cost = chosen < EE_BODY_MOVES;
    if (chosen < EE_BODY_MOVES) {
        move(body, (int)chosen);
        ((body_world *)world)->steps++;
    } else if (chosen == EE_BODY_RESTORE) {
        restore(body);
    } else {
        body->answer = (ee_label)(chosen - EE_BODY_ANSWER);
        out->reward = is_correct(body);
    }
    body->turns++;
    out->terminated = body->terminal || chosen >= EE_BODY_ANSWER;
    out->truncated =
        !out->terminated && (body->steps > EE_BODY_BUDGET || body->turns >= TURN_LIMIT);
    sense(body, out);
    return EE_OK;
}

static void measure(const ee_world *world, const void *state, double *out) {
    (void)world;
    const body_state *body = state;
    const bool resolved = body->answer != EE_LABEL_UNKNOWN;
    out[0] = is_correct(body);
    out[1] = resolved;
    out[2] = resolved && !is_correct(body);
    out[3] = body->terminal;
}

static void hash_start(const ee_world *world, const void *state, ee_hasher *hasher) {
    (void)world;
    const body_state *body = state;
    ee_hash_add(hasher, &body->truth, sizeof body->truth);
}

static void draw_text(const ee_world *world, const void *state, ee_buffer *out) {
    (void)world;
    static const char *const names[] = {"energy", "temperature"};
    const body_state *body = state;
    for (ee_channel channel = 0; channel < EE_CHANNELS; channel++) {
        const ee_fault fault = ee_body_fault(channel, body->truth.condition);
        ee_buffer_printf(out, "%-11s %3d  band %d  %s, pulse %+d\n", names[channel],
                         body->values[channel], ee_body_band(channel, body->values[channel]),
                         fault.coupled ? "coupled" : "uncoupled", fault.pulse);
    }
    ee_buffer_printf(out, "steps %d of %d, truth %s, answer %s\n", body->steps, EE_BODY_BUDGET,
                     LABELS[ee_body_label(body->truth.condition)], LABELS[body->answer]);
}

static void release(ee_world *world) {
    ee_body_cases_free(&((body_world *)world)->cases);
}

static ee_space *observation_space(void) {
    const double highest_band = ee_body_band(EE_TEMPERATURE, EE_BODY_TOP);
    const size_t table[] = {EE_CALIBRATION_ROWS, EE_CHANNELS};
    const char *const names[] = {"bands", "calibration", "steps_left"};
    ee_space *const children[] = {
        ee_space_box(EE_UINT8, 1, &table[1], 0, highest_band),
        ee_space_box(EE_UINT8, 2, table, 0, highest_band),
        ee_space_box(EE_UINT8, 1, (size_t[]){1}, 0, EE_BODY_BUDGET),
    };
    return ee_space_group(EE_COUNT(names), names, children);
}

static ee_status open_world(ee_world **out, const json_t *entry, const ee_host *host) {
    (void)host;
    static const ee_world_methods methods = {
        .reset = reset,
        .step = step,
        .measure = measure,
        .release = release,
        .hash_start = hash_start,
        .draw_text = draw_text,
    };
    body_world *self;
    EE_NEW(self, 1);
    self->base = (ee_world){&methods, observation_space(), ee_space_discrete(EE_BODY_ACTIONS, 0),
                            sizeof(body_state)};
    *out = &self->base;
    EE_TRY(ee_world_check_spaces(*out));
    return ee_body_cases_list(&self->cases, entry);
}

static ee_status describe(ee_world_facts *facts, const json_t *entry) {
    EE_AUTO(ee_body_cases_free) ee_body_cases cases = {0};
    EE_TRY(ee_body_cases_list(&cases, entry));
    facts->cases = cases.count;
    facts->steps.high = EE_BODY_BUDGET + 1;
    facts->episode_return.low = 0;
    facts->episode_return.high = 1;
    EE_TRY(ee_metrics_add(&facts->metrics, "resolved", 0, 1));
    EE_TRY(ee_metrics_add(&facts->metrics, "wrong", 0, 1));
    return ee_metrics_add(&facts->metrics, "terminal", 0, 1);
}

static const char *id_at(size_t index) {
    return index == 0 ? EE_BODY_WORLD_ID : NULL;
}

size_t ee_body_world_cases(const ee_world *world) {
    return ((const body_world *)world)->cases.count;
}

ee_body_case ee_body_world_case(const ee_world *world, uint64_t seed) {
    const ee_body_cases *cases = &((const body_world *)world)->cases;
    return cases->items[seed % cases->count];
}

uint64_t ee_body_world_steps(const ee_world *world) {
    return ((const body_world *)world)->steps;
}

static const ee_field fields[] = {
    {"id", EE_FIELD_TEXT, true},
    {"bodies", EE_FIELD_TEXTS},
    {"except", EE_FIELD_TEXTS},
    {"shuffle", EE_FIELD_SEED},
    {0},
};

const ee_world_kind ee_body_world = {
    .key = "id",
    .fields = fields,
    .rules = 1,
    .id_at = id_at,
    .describe = describe,
    .open = open_world,
};
