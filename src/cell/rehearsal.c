#include "cell/rehearsal.h"

#include "agents/random/random.h"
#include "agents/remote/remote.h"
#include "base/text.h"
#include "cell/checkpoints.h"
#include "cell/trial.h"
#include "protocol/imported.h"

typedef struct stage {
    ee_runtime *runtime;
    ee_rehearsal_depth depth;
    /* An empty object for each world or player, which only its own task fills. */
    json_t *worlds, *players, *limits;
    ee_trial *trials; /* by world */
} stage;

static ee_status keep(json_t *slots, size_t index, ee_status status, json_t *found) {
    json_auto_t *owned = found;
    EE_TRY(status);
    return !owned || json_object_update(json_array_get(slots, index), owned) == 0
               ? EE_OK
               : ee_fail_memory();
}

static ee_status try_agent(const stage *job, ee_loop *loop, size_t player, bool record) {
    EE_TRY(ee_loop_open_agent(loop, 0));
    const ee_agent_methods *methods = loop->agent->methods;
    if (!record || !methods->environment) {
        return EE_OK;
    }
    json_t *found = NULL;
    json_auto_t *limits = NULL;
    const ee_status status = methods->environment(loop->agent, &found, &limits);
    EE_TRY(keep(job->players, player, status, found));
    return keep(job->limits, player, EE_OK, json_incref(limits));
}

static ee_status describe_world(const stage *job, const ee_loop *loop, size_t world) {
    json_t *found = NULL;
    if (!loop->world->methods->environment) {
        return EE_OK;
    }
    const ee_status status = loop->world->methods->environment(loop->world, &found);
    return keep(job->worlds, world, status, found);
}

/* The first world is opened for its agents anyway, so its packages are hashed beside its trial. */
static bool described_with_agent(const stage *job, size_t world) {
    return world == 0 || !ee_trial_applies(&job->runtime->protocol->worlds[world]);
}

static ee_status try_world(const stage *job, size_t index) {
    const ee_named_world *world = &job->runtime->protocol->worlds[index];
    EE_AUTO(ee_loop_close) ee_loop loop = {0};
    EE_TRY(ee_trial_open(&loop, job->runtime, world));
    if (!described_with_agent(job, index)) {
        EE_TRY(describe_world(job, &loop, index));
    }
    if (job->depth < EE_REHEARSE_TRIALS) {
        return EE_OK;
    }
    job->trials[index].seed_bits = (int)ee_json_int(job->runtime->seeds.bits, world->name, 0);
    return ee_trial_play(&job->trials[index], &loop);
}

static bool takes_a_step(const stage *job, const ee_cell *cell) {
    const ee_protocol *protocol = job->runtime->protocol;
    return job->depth >= EE_REHEARSE_PAIRS && protocol->sealed && ee_trial_applies(cell->world) &&
           !ee_calls_model(protocol, cell);
}

/* Outside code is costly to start, so it meets a later world only where the depth asks for it. */
static bool needs_agent(const stage *job, const ee_cell *cell, size_t world) {
    if (ee_trial_applies(cell->world) && !cell->player->kind->foreign) {
        return cell->player->kind != &ee_random_agent || takes_a_step(job, cell);
    }
    return world == 0 || job->depth >= EE_REHEARSE_PAIRS ||
           !(cell->world->kind->foreign || cell->player->kind->foreign);
}

/* A host that is told nothing runs no code of the user's, but its fork server does the imports
 * while the world's does its own. Whatever fails here fails again when the agent is opened. */
static void warm_up(const ee_runtime *runtime, const ee_cell *cell) {
    json_auto_t *entry = json_incref(cell->player->entry);
    EE_AUTO(ee_sandbox_free) ee_sandbox sandbox = {0};
    EE_AUTO(ee_child_close) ee_child *child = NULL;
    if (ee_checkpoint_assign(&entry, runtime, cell) == EE_OK && json_object_get(entry, "python")) {
        ee_remote_start(&child, &sandbox, entry, &runtime->host);
    }
}

static ee_status try_cell(const stage *job, const ee_cell *cell, size_t world, size_t player) {
    const bool describes = player == 0 && described_with_agent(job, world);
    bool untried = false;
    if (job->depth >= EE_REHEARSE_TRIALS) {
        EE_TRY(ee_checkpoint_needs_trial(&untried, job->runtime, cell));
    }
    const bool with_agent =
        !ee_is_imported(cell->player) &&
        (untried || needs_agent(job, cell, world) || (describes && !cell->player->kind->foreign));
    if (!describes && !with_agent) {
        return EE_OK;
    }
    if (describes && with_agent && world == 0 && cell->world->kind->foreign) {
        warm_up(job->runtime, cell);
    }
    EE_AUTO(ee_loop_close) ee_loop loop = {0};
    EE_TRY(ee_loop_open(&loop, job->runtime, cell));
    if (describes) {
        EE_TRY(describe_world(job, &loop, world));
    }
    if (!with_agent) {
        return EE_OK;
    }
    const ee_status status = try_agent(job, &loop, player, world == 0);
    if (status == EE_AGENT_FAILED && world > 0 && !job->runtime->protocol->sealed &&
        !cell->player->checkpoint) {
        const char *message = ee_last_error_message();
        return ee_warn(&job->runtime->warnings,
                       "the arm %s does not start in the world %s, so all its episodes there will "
                       "fail; mend it: %.*s",
                       cell->player->name, cell->world->name, (int)strcspn(message, "\n"), message);
    }
    EE_TRY(status == EE_AGENT_FAILED ? EE_BAD_INPUT : status);
    return takes_a_step(job, cell) ? ee_trial_first_step(&loop) : EE_OK;
}

/* A world's first task is its trial, and then comes one for each player. */
static ee_status try_task(const stage *job, size_t index) {
    const ee_protocol *protocol = job->runtime->protocol;
    const size_t world = index / (protocol->player_count + 1);
    const size_t turn = index % (protocol->player_count + 1);
    const size_t player = turn ? turn - 1 : 0;
    const ee_cell cell = ee_cell_at(protocol, ee_cell_index(protocol, world, player, 0));
    if (turn == 0) {
        return ee_trial_applies(cell.world) ? ee_cell_blame(&cell, try_world(job, world)) : EE_OK;
    }
    ee_pool_enter(&job->runtime->pool, cell.player);
    const ee_status status = try_cell(job, &cell, world, player);
    ee_pool_leave(&job->runtime->pool, cell.player);
    return ee_cell_blame(&cell, status);
}

static ee_status rehearse_task(void *context, size_t index, size_t worker) {
    (void)worker;
    const stage *job = context;
    const ee_status status = try_task(job, index);
    if (status != EE_LACKING || job->depth != EE_REHEARSE_ANYWHERE) {
        return status;
    }
    return ee_warn(&job->runtime->warnings,
                   "some worlds or agents cannot start on this machine (%s), so they were not "
                   "checked; `echoexam run --dry-run` says more",
                   ee_last_error_code());
}

static ee_status empty_slots(json_t **out, size_t count) {
    *out = json_array();
    for (size_t i = 0; i < count; i++) {
        EE_TRY(ee_json_push(*out, json_object()));
    }
    return EE_OK;
}

static ee_status name_slot(json_t *named, const char *name, json_t *slot) {
    return json_object_size(slot) ? ee_json_set(named, name, json_incref(slot)) : EE_OK;
}

ee_status ee_rehearse(ee_rehearsal *out, ee_runtime *runtime, ee_rehearsal_depth depth) {
    const ee_protocol *protocol = runtime->protocol;
    json_auto_t *worlds = NULL;
    json_auto_t *players = NULL;
    json_auto_t *player_limits = NULL;
    EE_AUTO_FREE ee_trial *trials = NULL;
    EE_NEW(trials, protocol->world_count);
    EE_TRY(ee_calls_warn_idle(runtime));
    EE_TRY(empty_slots(&worlds, protocol->world_count));
    EE_TRY(empty_slots(&players, protocol->player_count));
    EE_TRY(empty_slots(&player_limits, protocol->player_count));
    const size_t opened = ee_plays_any(protocol) ? protocol->world_count : 0;
    EE_TRY(ee_pool_run(&runtime->pool, opened * (protocol->player_count + 1), rehearse_task,
                       &(stage){runtime, depth, worlds, players, player_limits, trials}));
    out->environments = json_pack("{s:{}, s:{}}", "worlds", "arms");
    out->limits = json_object();
    out->seed_bits = json_object();
    for (size_t i = 0; i < protocol->world_count; i++) {
        EE_TRY(name_slot(json_object_get(out->environments, "worlds"), protocol->worlds[i].name,
                         json_array_get(worlds, i)));
        if (trials[i].seed_bits && trials[i].seed_bits < 64) {
            EE_TRY(ee_json_set(out->seed_bits, protocol->worlds[i].name,
                               json_integer(trials[i].seed_bits)));
        }
    }
    for (size_t i = 0; i < protocol->player_count; i++) {
        const ee_player *player = &protocol->players[i];
        const ee_phrase name = protocol->arms[player->arm].replicated
                                   ? ee_phrase_of("%s[%zu]", player->name, player->replicate)
                                   : ee_phrase_of("%s", player->name);
        EE_TRY(name_slot(json_object_get(out->environments, "arms"), name.text,
                         json_array_get(players, i)));
        EE_TRY(name_slot(out->limits, name.text, json_array_get(player_limits, i)));
    }
    return EE_OK;
}

void ee_rehearsal_free(ee_rehearsal *rehearsal) {
    json_decref(rehearsal->environments);
    json_decref(rehearsal->limits);
    json_decref(rehearsal->seed_bits);
}
