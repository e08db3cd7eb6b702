#include "studies/dream/judge.h"

#include "evidence/trace.h"
#include "worlds/body/body.h"

typedef struct judge {
    const ee_cell *cell;
    ee_practice *practice;
    ee_trace_reader reader;
    ee_episode live;
    size_t turn;
    ee_hypotheses left;
    ee_forecast forecast;
} judge;

static void free_judge(judge *self) {
    ee_practice_close(&self->practice);
    ee_trace_reader_free(&self->reader);
    ee_episode_free(&self->live);
}

/* 0 for a metric that the arm does not have. */
static double value_of(const judge *self, const char *metric) {
    const int position = ee_value_position(self->cell->world, self->cell->player, metric);
    return position < 0 ? 0 : self->live.values[position];
}

/* -1 past the last one, and for what is no action of the body. */
static int64_t action_at(const ee_episode *episode, size_t turn) {
    int64_t action = -1;
    if (turn < episode->turns && episode->action_size == sizeof action) {
        memcpy(&action, episode->actions.data + turn * sizeof action, sizeof action);
    }
    return action >= 0 && action < EE_BODY_ACTIONS ? action : -1;
}

/* Takes the recorded actions, and finds again the hypotheses that they leave. */
static ee_status retrace(void *user, ee_turn *turn) {
    judge *self = user;
    const ee_body_observation *seen = turn->observation;
    int64_t *action = turn->action;
    if (turn->first) {
        self->turn = 0;
        self->left = ee_hypotheses_calibrate(seen);
    }
    if (!turn->first && *action < EE_BODY_MOVES) {
        ee_forecast_step(&self->forecast, (int)*action);
        ee_hypotheses_observe(&self->left, &self->forecast, seen->bands);
    } else {
        self->forecast = (ee_forecast){0};
    }
    *action = action_at(&self->live, self->turn++);
    turn->resigned = *action < 0;
    return EE_OK;
}

static ee_status judge_case(ee_standing *out, judge *self) {
    const ee_episode *live = &self->live;
    const double steps = live->values[EE_VALUE_STEPS];
    const bool within = steps >= 0 && steps <= EE_BODY_BUDGET;
    bool sound = true;
    if (ee_metrics_find(&self->cell->player->facts.metrics, "hypotheses") >= 0) {
        EE_TRY(self->practice->play(self->practice, live->seed, retrace, self));
        const ee_body_case truth = ee_body_world_case(self->practice->world, live->seed);
        sound = ee_hypotheses_count(&self->left) == value_of(self, "hypotheses") &&
                ee_hypotheses_hold(&self->left, truth.initial, truth.condition);
    }
    out->correct += live->values[EE_VALUE_SUCCESS] == 1;
    out->resolved += value_of(self, "resolved") == 1;
    out->steps += within ? (uint32_t)steps : EE_BODY_BUDGET + 1;
    out->wrong += value_of(self, "wrong") != 0;
    out->terminal += value_of(self, "terminal") != 0;
    out->broken += !sound || !within || live->failure[0] || value_of(self, "invalid") != 0;
    return EE_OK;
}

static bool differs(const judge *self, ee_replayed_case replayed) {
    const int64_t answer = EE_BODY_ANSWER + (int)ee_hypotheses_answer(&replayed.hypotheses);
    return answer != action_at(&self->live, self->live.turns - 1U) ||
           replayed.steps != self->live.values[EE_VALUE_STEPS] ||
           ee_hypotheses_count(&replayed.hypotheses) != value_of(self, "hypotheses");
}

ee_status ee_dream_judge(ee_dream_arm *arm, ee_study_context *context, const ee_cell *cell,
                         const ee_archive_batch *batch) {
    EE_AUTO(free_judge) judge self = {cell};
    EE_TRY(context->open_practice(&self.practice, &ee_body_world, batch->entry, context->host));
    EE_TRY(ee_trace_open_in(&self.reader, context->folder, cell->index));
    for (size_t index = 0; index < batch->count; index++) {
        EE_TRY(ee_trace_next(&self.reader, &self.live));
        EE_TRY(judge_case(&arm->standing, &self));
        if (arm->replayed) {
            uint64_t world_seed;
            uint64_t seed;
            EE_TRY(context->seeds(context, &world_seed, &seed, cell, index));
            arm->differing += differs(&self, ee_replay_case(batch, index, &arm->strategy, seed));
        }
    }
    return EE_OK;
}
