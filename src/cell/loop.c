/* Playing one round. */
#include "cell/lane.h"
#include "cell/logs.h"

#include <math.h>
#include <stdio.h>

static bool is_agents_failure(const ee_episode *episode) {
    return episode->failure[0] && strcmp(episode->failure, EE_WORLD_RAISED) != 0;
}

static bool is_fatal(const ee_episode *episode) {
    return is_agents_failure(episode) && strcmp(episode->failure, EE_ILLEGAL_ACTION) != 0;
}

static bool script_has_fatal(const ee_round *round) {
    for (size_t i = 0; round->script && i < round->count; i++) {
        if (is_fatal(&round->script[i])) {
            return true;
        }
    }
    return false;
}

static void fail_lane(ee_lane *lane, const char *code, const char *detail) {
    snprintf(lane->episode->failure, sizeof lane->episode->failure, "%s", code);
    ee_buffer_resize(&lane->episode->detail, 0);
    ee_buffer_text(&lane->episode->detail, detail);
    lane->stopped = true;
}

static void note_divergence(ee_loop *loop, const ee_lane *lane, const char *what) {
    if (!loop->divergence.size) {
        ee_buffer_printf(&loop->divergence, "at step %u of episode %u %s", lane->episode->turns,
                         lane->episode->index, what);
    }
}

/* Takes the status of a call on the agent. Its failure ends every episode that it was playing;
 * under a script, the record says which those were, and the round goes on without it. */
static ee_status absorb(ee_loop *loop, ee_status status) {
    if (status != EE_AGENT_FAILED) {
        return status;
    }
    const ee_error error = *ee_last_error();
    ee_agent_close(&loop->agent);
    EE_TRY(ee_pool_check_stop(&loop->runtime->pool));
    for (size_t i = 0; !loop->round->script && i < loop->active_count; i++) {
        fail_lane(loop->active[i], error.code, error.message);
    }
    if (loop->round->script && !script_has_fatal(loop->round)) {
        note_divergence(loop, loop->active[0], "the agent failed: ");
        ee_buffer_text(&loop->divergence, error.message);
    }
    return EE_OK;
}

static ee_status watch(const ee_loop *loop) {
    if (!loop->watch || loop->lanes[0].error.size) {
        return EE_OK;
    }
    return loop->watch(loop->watch_context, loop, loop->lanes[0].state);
}

/* Yields the status of a call on the world. If it is a failure, says where play stood. */
static ee_status locate(const ee_loop *loop, const ee_lane *lane, ee_status status) {
    if (status == EE_LACKING) {
        ee_error_prefix(
            "%s episode %u, after %u actions: ", loop->active_count > 1 ? "the batch with" : "in",
            lane->episode->index, lane->episode->turns);
    }
    return status;
}

static void note_error(ee_lane *lane) {
    if (lane->error.size) {
        fail_lane(lane, EE_WORLD_RAISED, ee_buffer_string(&lane->error));
    }
}

static void hash_info(ee_lane *lane) {
    if (lane->info.size) {
        ee_hash_add(&lane->observations, lane->info.data, lane->info.size);
    }
}

/* Hashes what the world's last call has shown, two lanes at a time. `waiting` holds the first of a
 * pair, and a NULL lane ends the series. */
static void hash_shown(const ee_loop *loop, ee_lane **waiting, ee_lane *lane) {
    const size_t size = loop->world->observation_space->size;
    ee_lane *first = *waiting;
    if (loop->round->unrecorded || (lane && lane->error.size)) {
        return;
    }
    *waiting = first ? NULL : lane;
    if (first && lane) {
        ee_hash_add_pair((ee_hasher *[]){&first->observations, &lane->observations},
                         (const void *[]){first->step.observation, lane->step.observation}, size);
        hash_info(first);
        hash_info(lane);
    } else if (first) {
        ee_hash_add(&first->observations, first->step.observation, size);
        hash_info(first);
    }
}

static void drop_stopped_lanes(ee_loop *loop) {
    size_t count = 0;
    for (size_t i = 0; i < loop->active_count; i++) {
        loop->active[count] = loop->active[i];
        count += !loop->active[i]->stopped;
    }
    loop->active_count = count;
}

static ee_status prepare_lane(ee_loop *loop, size_t number) {
    const ee_round *round = loop->round;
    ee_lane *lane = loop->active[number] = &loop->lanes[number];
    ee_episode *episode = lane->episode;
    lane->script = round->script ? &round->script[number] : NULL;
    lane->stopped = false;
    lane->illegal_actions = 0;
    episode->index = (uint32_t)(round->first + number);
    episode->turns = 0;
    episode->action_size = (uint32_t)loop->world->action_space->size;
    episode->ending = 0;
    episode->failure[0] = '\0';
    episode->value_count = (uint8_t)ee_value_count(loop->cell.world, loop->cell.player);
    for (size_t i = 0; i < episode->value_count; i++) {
        episode->values[i] = i < EE_VALUE_SUCCESS ? 0 : NAN;
    }
    ee_buffer_resize(&episode->actions, 0);
    ee_buffer_resize(&episode->rewards, 0);
    ee_buffer_resize(&episode->detail, 0);
    if (lane->script && lane->script->action_size != episode->action_size) {
        return ee_fail(EE_BAD_EVIDENCE, "action_illegal",
                       "the actions of episode %u are not of the world's space", episode->index);
    }
    if (round->seeds) {
        episode->seed = round->seeds[number];
    } else {
        EE_TRY(ee_world_seed(&episode->seed, &loop->runtime->seeds, &loop->cell, episode->index));
    }
    lane->turn.first = true;
    lane->turn.reward = 0;
    lane->turn.terminated = lane->turn.truncated = false;
    lane->turn.seed = ee_agent_seed(&loop->cell, loop->agent_seeds, episode->index, episode->seed);
    lane->turn.metrics = episode->values + EE_VALUE_OWN + loop->cell.world->facts.metrics.count;
    return locate(loop, lane, ee_lane_reset(loop, lane, episode->seed));
}

static ee_status begin_round(ee_loop *loop) {
    loop->active_count = loop->round->count;
    loop->recorded_size = 0;
    loop->opened_agent = false;
    ee_loop_place_logs(loop);
    for (size_t i = 0; i < loop->active_count; i++) {
        EE_TRY(prepare_lane(loop, i));
    }
    EE_TRY(locate(loop, loop->active[0], ee_loop_settle(loop)));
    ee_lane *waiting = NULL;
    for (size_t i = 0; i < loop->active_count; i++) {
        ee_lane *lane = loop->active[i];
        if (!loop->round->unrecorded) {
            lane->episode->start = ee_lane_start(loop, lane);
            ee_hash_start(&lane->observations);
        }
        note_error(lane);
        hash_shown(loop, &waiting, lane);
    }
    hash_shown(loop, &waiting, NULL);
    EE_TRY(watch(loop));
    if (loop->round->without_agent) {
        ee_agent_close(&loop->agent);
    } else if (!loop->agent) {
        EE_TRY(absorb(loop, ee_loop_open_agent(loop, loop->round->first)));
    }
    drop_stopped_lanes(loop);
    return EE_OK;
}

static ee_status ask_agent(ee_loop *loop) {
    for (size_t i = 0; i < loop->active_count; i++) {
        ee_lane *lane = loop->active[i];
        /* This is where the recorded agent failed. To ask again could only waste its time-out. */
        if (lane->script && lane->episode->turns == lane->script->turns && is_fatal(lane->script)) {
            ee_agent_close(&loop->agent);
        }
        lane->turn.illegal = NULL;
        lane->turn.resigned = false;
        loop->turns[i] = &lane->turn;
    }
    if (!loop->agent) {
        return EE_OK;
    }
    if (loop->agent->native && loop->world->methods->native_info) {
        ee_lane *lane = loop->active[0]; /* it plays no batch */
        EE_TRY(loop->world->methods->native_info(loop->world, lane->state, &lane->info));
    }
    return absorb(loop, loop->agent->methods->act(loop->agent, loop->turns, loop->active_count));
}

static const char *objection(const ee_world *world, const ee_lane *lane, const void *action) {
    const char *outside = ee_space_objection(world->action_space, action);
    return outside || !world->methods->veto ? outside
                                            : world->methods->veto(world, lane->state, action);
}

/* A replay with no agent cannot tell whether the recorded one was native. */
static bool is_unvetoed(const ee_loop *loop) {
    const bool native = loop->agent ? loop->agent->native : loop->cell.player->kind->foreign;
    return native && loop->host.format != EE_FORMAT_1 &&
           !json_object_get(loop->cell.world->entry, "illegal");
}

/* What the world gets for the lane's action under its rule for illegal ones, or NULL for nothing.
 */
static const void *admit(const ee_loop *loop, ee_lane *lane) {
    const ee_world *world = loop->world;
    const ee_space *space = world->action_space;
    const void *action = lane->turn.action;
    if (!objection(world, lane, action)) {
        return action;
    }
    bool admitted = false;
    if (loop->cell.world->facts.illegal == EE_ILLEGAL_CLIP) {
        action = memcpy(lane->clipped, action, space->size);
        ee_space_clip(space, lane->clipped);
        admitted = !objection(world, lane, action);
    } else if (loop->cell.world->facts.illegal == EE_ILLEGAL_PASS) {
        admitted = world->takes_any_action ? ee_value_is_well_formed(space, action)
                                           : !ee_space_objection(space, action);
    } else if (is_unvetoed(loop)) {
        admitted = !ee_space_objection(space, action);
    }
    lane->illegal_actions += admitted;
    return admitted ? action : NULL;
}

static ee_status refuse_action(const ee_loop *loop, ee_lane *lane) {
    const ee_world *world = loop->world;
    const char *why = objection(world, lane, lane->turn.action);
    if (lane->script) {
        return ee_fail(EE_BAD_EVIDENCE, "action_illegal", "action %u of episode %u is illegal: %s",
                       lane->episode->turns, lane->episode->index, why);
    }
    EE_AUTO(ee_buffer_free) ee_buffer words = {0};
    ee_space_explain(&words, world->action_space, lane->turn.action, "action");
    fail_lane(lane, EE_ILLEGAL_ACTION, words.size ? words.data : why);
    return EE_OK;
}

static void follow_script(ee_loop *loop, ee_lane *lane) {
    ee_episode *episode = lane->episode;
    const bool over = episode->turns == lane->script->turns;
    const bool resigned = over && lane->script->ending == EE_ENDED_RESIGNED;
    if (loop->agent && lane->turn.resigned != resigned) {
        note_divergence(loop, lane, resigned ? "the agent plays on" : "the agent resigns");
    }
    if (over) {
        episode->ending = resigned ? EE_ENDED_RESIGNED : 0;
        lane->stopped = true;
        return;
    }
    const char *recorded =
        ee_buffer_string(&lane->script->actions) + (size_t)episode->turns * episode->action_size;
    if (loop->agent &&
        (lane->turn.illegal || memcmp(recorded, lane->turn.action, episode->action_size) != 0)) {
        note_divergence(loop, lane, "the agent takes another action than the recorded one");
        ee_hash_add_u32be(&loop->strayed, episode->turns);
        ee_hash_add(&loop->strayed, lane->turn.action,
                    lane->turn.illegal ? 0 : episode->action_size);
    }
    memcpy(lane->turn.action, recorded, episode->action_size);
}

/* Sets `action` to what the world gets, unless the lane stops here. */
static ee_status take_action(const void **action, ee_loop *loop, ee_lane *lane) {
    if (lane->script) {
        follow_script(loop, lane);
    } else if (!lane->stopped && lane->turn.resigned) {
        lane->episode->ending = EE_ENDED_RESIGNED;
        lane->stopped = true;
    } else if (!lane->stopped && lane->turn.illegal) {
        fail_lane(lane, EE_ILLEGAL_ACTION, lane->turn.illegal);
    }
    if (lane->stopped) {
        return EE_OK;
    }
    *action = admit(loop, lane);
    if (!*action) {
        return refuse_action(loop, lane);
    }
    ee_lane_clear(lane);
    return EE_OK;
}

static ee_status step_each(ee_loop *loop, ee_lane *const *lanes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ee_lane *lane = lanes[i];
        const void *action = NULL;
        EE_TRY(take_action(&action, loop, lane));
        if (action) {
            EE_TRY(
                locate(loop, lane,
                       loop->world->methods->step(loop->world, lane->state, &lane->step, action)));
        }
    }
    return locate(loop, lanes[0], ee_loop_settle(loop));
}

static ee_status step_together(ee_loop *loop, ee_lane *const *lanes, size_t count) {
    ee_step_order orders[EE_STEPS_AT_ONCE];
    size_t ordered = 0;
    for (size_t i = 0; i < count; i++) {
        orders[ordered] = (ee_step_order){lanes[i]->state, &lanes[i]->step};
        EE_TRY(take_action(&orders[ordered].action, loop, lanes[i]));
        ordered += orders[ordered].action != NULL;
        /* Each episode's record lies apart, and comes from memory while the world steps. */
        const ee_episode *episode = lanes[i]->episode;
        __builtin_prefetch(episode);
        __builtin_prefetch(episode->values);
        __builtin_prefetch(ee_buffer_string(&episode->actions) + episode->actions.size);
        __builtin_prefetch(ee_buffer_string(&episode->rewards) + episode->rewards.size);
    }
    if (ordered) {
        loop->world->methods->step_many(loop->world, orders, ordered);
    }
    return EE_OK;
}

static ee_status record_step(ee_loop *loop, ee_lane *lane) {
    ee_episode *episode = lane->episode;
    const ee_step *step = &lane->step;
    ee_buffer_add(&episode->actions, lane->turn.action, episode->action_size);
    ee_buffer_add(&episode->rewards, &step->reward, sizeof step->reward);
    episode->values[EE_VALUE_STEPS] += step->cost;
    episode->values[EE_VALUE_RETURN] += step->reward;
    episode->turns++;
    lane->turn.first = false;
    lane->turn.reward = step->reward;
    lane->turn.terminated = step->terminated;
    lane->turn.truncated = step->truncated || (!step->terminated && !lane->error.size &&
                                               episode->turns == loop->host.step_limit);
    episode->ending = (lane->turn.terminated ? EE_ENDED_TERMINATED : 0) |
                      (lane->turn.truncated ? EE_ENDED_TRUNCATED : 0);
    lane->stopped = episode->ending != 0;
    note_error(lane);
    loop->recorded_size += episode->action_size + sizeof step->reward;
    if (!isfinite(episode->values[EE_VALUE_RETURN])) {
        return ee_fail(
            EE_BAD_INPUT, "world_reward_invalid",
            "in episode %u the world gave a reward that is NaN or infinite; mend the world",
            episode->index);
    }
    if (loop->recorded_size > EE_RECORD_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "episode_too_large",
                       "the actions and rewards of one episode or batch passed %d bytes; lower "
                       "\"step_limit\" or \"batch\"",
                       EE_RECORD_LIMIT);
    }
    return lane == loop->lanes ? watch(loop) : EE_OK;
}

/* Tells the agent of the lanes that have stopped, and takes them out of play. */
static ee_status retire_lanes(ee_loop *loop) {
    size_t count = 0;
    for (size_t i = 0; i < loop->active_count; i++) {
        if (loop->active[i]->stopped) {
            loop->turns[count++] = &loop->active[i]->turn;
        }
    }
    if (count == 0) {
        return EE_OK;
    }
    if (loop->agent && loop->agent->methods->end) {
        EE_TRY(absorb(loop, loop->agent->methods->end(loop->agent, loop->turns, count)));
    }
    drop_stopped_lanes(loop);
    return EE_OK;
}

static ee_status record_steps(ee_loop *loop, ee_lane *const *lanes, size_t count) {
    ee_lane *waiting = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!lanes[i]->stopped) {
            EE_TRY(record_step(loop, lanes[i]));
            hash_shown(loop, &waiting, lanes[i]);
        }
    }
    hash_shown(loop, &waiting, NULL);
    return EE_OK;
}

static ee_status play_step(ee_loop *loop) {
    if (atomic_load_explicit(&loop->runtime->pool.stop, memory_order_relaxed)) {
        return ee_pool_check_stop(&loop->runtime->pool);
    }
    EE_TRY(ask_agent(loop));
    if (loop->active_count == 1 || !loop->world->methods->step_many) {
        EE_TRY(step_each(loop, loop->active, loop->active_count));
        EE_TRY(record_steps(loop, loop->active, loop->active_count));
        return retire_lanes(loop);
    }
    for (size_t first = 0; first < loop->active_count; first += EE_STEPS_AT_ONCE) {
        const size_t left = loop->active_count - first;
        const size_t count = left < EE_STEPS_AT_ONCE ? left : EE_STEPS_AT_ONCE;
        EE_TRY(step_together(loop, loop->active + first, count));
        EE_TRY(record_steps(loop, loop->active + first, count));
    }
    return retire_lanes(loop);
}

static ee_status finish_episode(const ee_loop *loop, ee_lane *lane) {
    ee_episode *episode = lane->episode;
    const ee_episode *script = lane->script;
    episode->observations = ee_hash_finish(&lane->observations);
    loop->world->methods->measure(loop->world, lane->state, &episode->values[EE_VALUE_SUCCESS]);
    const ee_world_facts *facts = &loop->cell.world->facts;
    if (facts->illegal != EE_ILLEGAL_FAIL) {
        episode->values[EE_VALUE_OWN + facts->metrics.count - 1] = lane->illegal_actions;
    }
    /* A world must raise again, but an agent's failure is taken from the record. */
    if (script && is_agents_failure(script)) {
        fail_lane(lane, script->failure, ee_buffer_string(&script->detail));
    }
    if (episode->failure[0]) {
        episode->values[EE_VALUE_SUCCESS] = 0;
    }
    for (size_t i = EE_VALUE_SUCCESS; i < episode->value_count; i++) {
        const bool agents_own = &episode->values[i] >= lane->turn.metrics;
        if (agents_own && script && loop->round->without_agent && i < script->value_count) {
            episode->values[i] = script->values[i];
        } else if ((agents_own && is_fatal(episode)) || isinf(episode->values[i])) {
            episode->values[i] = NAN;
        }
    }
    EE_TRY(ee_buffer_status(&episode->actions));
    return ee_buffer_status(&episode->rewards);
}

ee_status ee_loop_play(ee_loop *loop, const ee_round *round) {
    loop->round = round;
    EE_TRY(begin_round(loop));
    while (loop->active_count) {
        EE_TRY(play_step(loop));
    }
    for (size_t i = 0; i < round->count && !round->unrecorded; i++) {
        EE_TRY(finish_episode(loop, &loop->lanes[i]));
    }
    if (loop->cell.player->fresh || script_has_fatal(round)) {
        ee_agent_close(&loop->agent);
    }
    return EE_OK;
}
