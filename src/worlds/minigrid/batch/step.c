/* Resetting, stepping and observing all worlds of a batch. */
#include "worlds/minigrid/batch/inside.h"
#include "worlds/minigrid/rules.h"

/* One call's work: `advance` moves a chunk of worlds on, which are then observed. */
typedef struct job {
    ee_batch *batch;
    ee_batch_buffers out;
    void (*advance)(const struct job *work, ee_batch_share *share, size_t first, size_t count);
    const int64_t *actions;
    const uint64_t *seeds;
    const uint8_t *how;
} job;

/* A share goes on after a failure, so that the other worlds do not depend on the thread count. */
static void note(ee_batch_share *share, ee_status status) {
    if (status != EE_OK && share->status == EE_OK) {
        share->status = status;
        share->error = *ee_last_error();
    }
}

static void restart(const ee_minigrid *model, ee_batch_share *share, ee_minigrid_state *state) {
    const ee_status status = ee_minigrid_restart(model, state);
    if (status != EE_OK) {
        const ee_pcg64 random = state->random;
        memset(state, 0, model->state_size);
        state->random = random;
        state->ended = EE_BATCH_UNSTARTED;
        note(share, status);
    }
}

static void observe(const ee_batch *batch, ee_batch_share *share, const ee_batch_buffers *out,
                    size_t first, size_t count) {
    if (out->observations) {
        uint8_t *into = out->observations + first * batch->facts.observation_size;
        note(share, ee_batch_write_form(batch, share->painter, into, first, count));
    }
    const size_t state_size = batch->model->state_size;
    const uint8_t *states = batch->states;
    int64_t *directions = out->directions;
    int32_t *missions = out->missions;
    for (size_t world = first; (directions || missions) && world < first + count; world++) {
        const ee_minigrid_state *state = (const void *)(states + world * state_size);
        if (directions) {
            directions[world] = state->heading;
        }
        if (missions) {
            missions[world] = state->mission;
        }
    }
    for (size_t world = first; missions && batch->model->level && world < first + count; world++) {
        missions[world] = (int32_t)world;
    }
}

static void report(const job *work, ee_batch_share *share, size_t world,
                   ee_minigrid_outcome outcome) {
    const ee_batch *batch = work->batch;
    const ee_batch_buffers *out = &work->out;
    if (out->rewards) {
        out->rewards[world] = outcome.reward;
    }
    if (out->terminated) {
        out->terminated[world] = outcome.terminated;
    }
    if (out->truncated) {
        out->truncated[world] = outcome.truncated;
    }
    if (batch->autoreset == EE_AUTORESET_SAME_STEP) {
        const ee_batch_buffers final = {.observations = out->final_observations,
                                        .directions = out->final_directions,
                                        .missions = out->final_missions};
        observe(batch, share, &final, world, 1);
        if (final.missions && batch->model->level) {
            final.missions[world] = (int32_t)(batch->facts.count + world);
            ee_batch_note_mission(batch, batch->facts.count + world, world);
        }
        restart(batch->model, share, ee_batch_state(batch, world));
    }
}

static void clear(void *items, size_t size, size_t first, size_t count) {
    if (items) {
        memset((char *)items + first * size, 0, count * size);
    }
}

static void step_chunk(const job *work, ee_batch_share *share, size_t first, size_t count) {
    const ee_batch *batch = work->batch;
    const ee_minigrid *model = batch->model;
    clear(work->out.rewards, sizeof(double), first, count);
    clear(work->out.terminated, 1, first, count);
    clear(work->out.truncated, 1, first, count);
    ee_grid_steps steps;
    steps.idle = 0;
    steps.ending = 0;
    model->step(model, ee_batch_state(batch, first), count, work->actions + first, &steps);
    for (uint64_t left = steps.idle; left; left &= left - 1) {
        const size_t i = (size_t)__builtin_ctzll(left);
        ee_minigrid_state *state = ee_batch_state(batch, first + i);
        if (batch->autoreset == EE_AUTORESET_NEXT_STEP) {
            restart(model, share, state);
        } else {
            steps.outcomes[i] =
                ee_grid_step_fully(model, state, (unsigned)work->actions[first + i]);
            steps.ending |= (uint64_t)state->ended << i;
        }
    }
    for (uint64_t left = steps.ending; left; left &= left - 1) {
        const size_t i = (size_t)__builtin_ctzll(left);
        report(work, share, first + i, steps.outcomes[i]);
    }
}

static void reset_chunk(const job *work, ee_batch_share *share, size_t first, size_t count) {
    const int all = work->seeds ? EE_RESET_SEEDED : EE_RESET_UNSEEDED;
    for (size_t world = first; world < first + count; world++) {
        ee_minigrid_state *state = ee_batch_state(work->batch, world);
        const int how = work->how ? work->how[world] : all;
        if (how == EE_RESET_SEEDED && work->seeds) {
            ee_pcg64_seed(&state->random, work->seeds[world]);
        }
        if (how != EE_RESET_KEEP) {
            restart(work->batch->model, share, state);
        }
    }
}

static void run_share(void *context, size_t index) {
    const job *work = context;
    ee_batch_share *share = &work->batch->shares[index];
    for (size_t first = share->first; first < share->end; first += EE_BATCH_CHUNK) {
        const size_t count =
            share->end - first < EE_BATCH_CHUNK ? share->end - first : EE_BATCH_CHUNK;
        if (work->advance) {
            work->advance(work, share, first, count);
        }
        observe(work->batch, share, &work->out, first, count);
    }
}

static ee_status run(job *work, const ee_batch_buffers *out) {
    ee_batch *batch = work->batch;
    if (out) {
        EE_TRY(ee_batch_require_sized(out, sizeof *out, "ee_batch_buffers"));
        work->out = *out;
    }
    ee_crew_run(&batch->crew, batch->share_count, run_share, work);
    ee_status status = EE_OK;
    for (size_t i = batch->share_count; i-- > 0;) {
        if (batch->shares[i].status != EE_OK) {
            status = batch->shares[i].status;
            *ee_last_error() = batch->shares[i].error;
            batch->shares[i].status = EE_OK;
        }
    }
    batch->all_started = status == EE_OK;
    return status;
}

static ee_status require_all_started(const ee_batch *batch) {
    EE_TRY(ee_batch_require(batch, "batch"));
    for (size_t world = 0; !batch->all_started && world < batch->facts.count; world++) {
        EE_TRY(ee_batch_require_started(batch, world));
    }
    return EE_OK;
}

ee_status ee_batch_reset(ee_batch *batch, const ee_batch_buffers *out, const uint64_t *seeds,
                         const uint8_t *how) {
    EE_TRY(ee_batch_require(batch, "batch"));
    for (size_t world = 0; how && world < batch->facts.count; world++) {
        if (how[world] == EE_RESET_KEEP) {
            EE_TRY(ee_batch_require_started(batch, world));
        } else if (how[world] == EE_RESET_SEEDED) {
            EE_TRY(ee_batch_require(seeds, "seeds"));
        } else if (how[world] != EE_RESET_UNSEEDED) {
            return ee_fail(EE_BAD_INPUT, "out_of_range",
                           "how[%zu] is %d; it must be an EE_RESET_ value", world, how[world]);
        }
    }
    return run(&(job){.batch = batch, .advance = reset_chunk, .seeds = seeds, .how = how}, out);
}

static ee_status check_actions(const int64_t *actions, size_t count) {
    EE_TRY(ee_batch_require(actions, "actions"));
    /* Only 0 to 6 stay within three bits both as they are and with one added. */
    uint64_t bits = 0;
    for (size_t world = 0; world < count; world++) {
        bits |= (uint64_t)actions[world] | ((uint64_t)actions[world] + 1);
    }
    for (size_t world = 0; bits > 7 && world < count; world++) {
        if (actions[world] < 0 || actions[world] >= EE_MINIGRID_ACTION_COUNT) {
            return ee_fail(EE_BAD_INPUT, "bad_action",
                           "the action of world %zu is %lld; it must be from 0 to 6", world,
                           (long long)actions[world]);
        }
    }
    return EE_OK;
}

ee_status ee_batch_step(ee_batch *batch, const ee_batch_buffers *out, const int64_t *actions) {
    EE_TRY(require_all_started(batch));
    EE_TRY(check_actions(actions, batch->facts.count));
    return run(&(job){.batch = batch, .advance = step_chunk, .actions = actions}, out);
}

ee_status ee_batch_observe(ee_batch *batch, const ee_batch_buffers *out) {
    EE_TRY(require_all_started(batch));
    return run(&(job){.batch = batch}, out);
}
