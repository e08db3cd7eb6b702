#include "studies/dream/judge.h"

#include "cell/lane.h"
#include "result/gather.h"
#include "worlds/body/body.h"

typedef struct reading {
    ee_loop loop;
    ee_trace_reader reader;
    ee_episode episode;
} reading;

static void free_reading(reading *self) {
    ee_loop_close(&self->loop);
    ee_trace_reader_free(&self->reader);
    ee_episode_free(&self->episode);
}

/* The loop lends its world and its agent's seeds. It plays nothing, so the venue stays as it is. */
static ee_status open_reading(reading *self, const ee_venue *venue, const ee_cell *cell) {
    EE_TRY(ee_loop_open(&self->loop, (ee_venue *)venue, cell));
    return ee_trace_open(&self->reader, ee_trace_path(venue->folder, cell->index).text,
                         cell->index);
}

static ee_status read_case(reading *self, size_t index) {
    const ee_loop *loop = &self->loop;
    return ee_read_batch(&self->episode, &self->reader, loop->venue, &loop->cell, index, 1, NULL);
}

/* 0 for a metric that the arm does not have. */
static double value_of(const reading *self, const char *metric) {
    const ee_cell *cell = &self->loop.cell;
    const int position = ee_value_position(cell->world, cell->player, metric);
    return position < 0 ? 0 : self->episode.values[position];
}

/* -1 past the last one, and for what is no action of the body. */
static int64_t action_at(const ee_episode *episode, size_t turn) {
    int64_t action = -1;
    if (turn < episode->turns && episode->action_size == sizeof action) {
        memcpy(&action, episode->actions.data + turn * sizeof action, sizeof action);
    }
    return action >= 0 && action < EE_BODY_ACTIONS ? action : -1;
}

/* Finds again the hypotheses that the recorded actions leave, which must be as many as the agent
 * reported and hold the true one. */
static ee_status check_hypotheses(bool *sound, reading *self) {
    ee_world *world = self->loop.world;
    ee_lane *lane = self->loop.lanes;
    const ee_body_observation *seen = lane->step.observation;
    EE_TRY(ee_lane_reset(&self->loop, lane, self->episode.seed));
    ee_hypotheses left = ee_hypotheses_calibrate(seen);
    ee_forecast forecast = {0};
    for (size_t turn = 0; !lane->step.terminated && !lane->step.truncated; turn++) {
        const int64_t action = action_at(&self->episode, turn);
        if (action < 0) {
            break;
        }
        EE_TRY(world->methods->step(world, lane->state, &lane->step, &action));
        if (action < EE_BODY_MOVES) {
            ee_forecast_step(&forecast, (int)action);
            ee_hypotheses_observe(&left, &forecast, seen->bands);
        } else {
            forecast = (ee_forecast){0};
        }
    }
    const ee_body_case truth = ee_body_world_case(world, self->episode.seed);
    *sound = ee_hypotheses_count(&left) == value_of(self, "hypotheses") &&
             ee_hypotheses_hold(&left, truth.initial, truth.condition);
    return EE_OK;
}

ee_status ee_dream_judge(ee_standing *out, const ee_venue *venue, const ee_cell *cell) {
    *out = (ee_standing){0};
    EE_AUTO(free_reading) reading self = {0};
    EE_TRY(open_reading(&self, venue, cell));
    const bool keeps_hypotheses = ee_metrics_find(&cell->player->facts.metrics, "hypotheses") >= 0;
    for (size_t index = 0; index < venue->protocol->episodes; index++) {
        EE_TRY(read_case(&self, index));
        const double steps = self.episode.values[EE_VALUE_STEPS];
        const bool within = steps >= 0 && steps <= EE_BODY_BUDGET;
        bool sound = true;
        EE_TRY(keeps_hypotheses ? check_hypotheses(&sound, &self) : EE_OK);
        out->correct += self.episode.values[EE_VALUE_SUCCESS] == 1;
        out->resolved += value_of(&self, "resolved") == 1;
        out->steps += within ? (uint32_t)steps : EE_BODY_BUDGET + 1;
        out->wrong += value_of(&self, "wrong") != 0;
        out->terminal += value_of(&self, "terminal") != 0;
        out->broken +=
            !sound || !within || self.episode.failure[0] || value_of(&self, "invalid") != 0;
    }
    return EE_OK;
}

ee_status ee_dream_compare_replay(uint32_t *differing, const ee_venue *venue, const ee_cell *cell,
                                  const ee_archive_batch *batch, const ee_strategy *strategy) {
    *differing = 0;
    EE_AUTO(free_reading) reading self = {0};
    EE_TRY(open_reading(&self, venue, cell));
    const ee_episode *live = &self.episode;
    for (size_t index = 0; index < batch->count; index++) {
        EE_TRY(read_case(&self, index));
        const uint64_t seed = ee_loop_agent_seed(&self.loop, index) +
                              (cell->player->adds_world_seed ? live->seed : 0);
        const ee_replayed_case replayed = ee_replay_case(batch, index, strategy, seed);
        const int64_t answer = EE_BODY_ANSWER + (int)ee_hypotheses_answer(&replayed.hypotheses);
        *differing += answer != action_at(live, live->turns - 1U) ||
                      replayed.steps != live->values[EE_VALUE_STEPS] ||
                      ee_hypotheses_count(&replayed.hypotheses) != value_of(&self, "hypotheses");
    }
    return EE_OK;
}
