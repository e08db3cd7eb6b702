/* Opening a loop: its world, its lanes, and its agent's seed and memory. */
#include "base/splitmix64.h"
#include "cell/checkpoints.h"
#include "cell/lane.h"
#include "evidence/seal.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 64,
    STORAGE_LIMIT = 1 << 30
};

static size_t aligned(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static ee_status lay_out_lanes(ee_loop *loop, size_t width) {
    const size_t state_size = aligned(loop->world->state_size);
    const size_t observation_size = aligned(loop->world->observation_space->size);
    const size_t action_size = aligned(loop->world->action_space->size);
    const size_t lane_size = state_size + observation_size + 2 * action_size;
    if (lane_size > STORAGE_LIMIT / width) {
        return ee_fail(EE_BAD_INPUT, "batch_too_large",
                       "%zu episodes of this world at once would take over 1 GiB; lower \"batch\"",
                       width);
    }
    EE_TRY(ee_episodes_new(&loop->played, width));
    EE_NEW(loop->lanes, width);
    EE_NEW(loop->active, width);
    EE_NEW(loop->turns, width);
    EE_NEW(loop->storage, width * lane_size + ALIGNMENT);
    char *at = loop->storage + (aligned((uintptr_t)loop->storage) - (uintptr_t)loop->storage);
    for (size_t i = 0; i < width; i++, at += lane_size) {
        loop->lanes[i] = (ee_lane){.state = at,
                                   .step.observation = at + state_size,
                                   .turn = {.lane = (uint32_t)i,
                                            .observation = at + state_size,
                                            .info = &loop->lanes[i].info,
                                            .action = at + state_size + observation_size},
                                   .clipped = at + state_size + observation_size + action_size,
                                   .episode = &loop->played.items[i]};
    }
    return EE_OK;
}

/* Under a seal nobody knows it beforehand, so an arm's name cannot be chosen for its luck. */
ee_status ee_agent_stream(uint64_t *out, const ee_seeds *seeds, const ee_cell *cell) {
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "echoexam/v1/agent");
    ee_hash_add(&hasher, cell->world->name, strlen(cell->world->name) + 1);
    ee_hash_add(&hasher, cell->player->name, strlen(cell->player->name) + 1);
    ee_hash_add_u32be(&hasher, (uint32_t)cell->player->replicate);
    ee_hash_add_u32be(&hasher, (uint32_t)cell->block);
    if (seeds->has_secret && cell->player->examined && seeds->protocol->format != EE_FORMAT_1) {
        ee_digest key;
        EE_TRY(ee_seal_agent_key(&key, &seeds->secret, seeds->mix_in));
        ee_hash_add(&hasher, &key, sizeof key);
    }
    const ee_digest digest = ee_hash_finish(&hasher);
    *out = ee_digest_u64(&digest);
    return EE_OK;
}

uint64_t ee_agent_seed(const ee_cell *cell, uint64_t stream, size_t episode, uint64_t world_seed) {
    const ee_player *player = cell->player;
    if (player->has_public_seed) {
        return player->public_seed.first + cell->block * player->public_seed.block_stride +
               (player->adds_world_seed ? world_seed : 0);
    }
    uint64_t state = stream + episode;
    return ee_splitmix64_next(&state) >> 32;
}

static ee_memory *memory_of(const ee_runtime *runtime, const ee_cell *cell) {
    const ee_protocol *protocol = runtime->protocol;
    const ee_player *player = cell->player;
    if (player->trainings) {
        const ee_training *training = player->trainings[cell->world - protocol->worlds];
        return runtime
            ->trained[(size_t)(training - protocol->trainings) * protocol->planned_blocks +
                      cell->block];
    }
    return player->memory_file ? runtime->loaded[player - protocol->players] : NULL;
}

ee_status ee_loop_open(ee_loop *loop, ee_runtime *runtime, const ee_cell *cell) {
    loop->runtime = runtime;
    loop->cell = *cell;
    ee_hash_start(&loop->strayed);
    loop->entry = json_incref(cell->player->entry);
    EE_TRY(ee_agent_stream(&loop->agent_seeds, &runtime->seeds, cell));
    loop->host = runtime->host;
    loop->host.step_limit = runtime->protocol->step_limit;
    loop->host.pictures = loop->pictures;
    EE_TRY(cell->world->kind->open(&loop->world, cell->world->entry, &loop->host));
    if (cell->world->facts.illegal == EE_ILLEGAL_CLIP &&
        !ee_space_has_box(loop->world->action_space)) {
        return ee_fail(
            EE_BAD_INPUT, "world_unsuited",
            "\"illegal\": \"clip\" serves actions of a Box, and this world has none; use "
            "\"fail\" or \"pass\"");
    }
    loop->setup = (ee_agent_setup){.host = &runtime->host,
                                   .observation_space = loop->world->observation_space,
                                   .action_space = loop->world->action_space,
                                   .width = cell->player->width,
                                   .informed = json_object_get(cell->world->entry, "info"),
                                   .has_toolkit = cell->world->facts.has_toolkit,
                                   .memory = memory_of(runtime, cell)};
    return lay_out_lanes(loop, cell->player->width);
}

ee_status ee_loop_assign(ee_loop *loop) {
    const ee_protocol *protocol = loop->runtime->protocol;
    json_auto_t *members = NULL;
    if (protocol->study && protocol->study->assign) {
        EE_TRY(protocol->study->assign(&members, protocol, loop->runtime->folder, &loop->cell));
    }
    if (members) {
        json_decref(loop->entry);
        loop->entry = json_copy(loop->cell.player->entry);
        return json_object_update(loop->entry, members) == 0 ? EE_OK : ee_fail_memory();
    }
    return EE_OK;
}

ee_status ee_loop_open_agent(ee_loop *loop, size_t episode) {
    loop->setup.seed = ee_agent_seed(&loop->cell, loop->agent_seeds, episode, 0);
    loop->opened_agent = true;
    EE_TRY(ee_checkpoint_assign(&loop->entry, loop->runtime, &loop->cell));
    return loop->cell.player->kind->open(&loop->agent, loop->entry, &loop->setup);
}

void ee_lane_clear(ee_lane *lane) {
    if (lane->info.size || lane->error.size) {
        ee_buffer_resize(&lane->info, 0);
        ee_buffer_resize(&lane->error, 0);
    }
    lane->step = (ee_step){.observation = lane->step.observation,
                           .cost = 1,
                           .info = &lane->info,
                           .error = &lane->error};
}

ee_status ee_lane_reset(const ee_loop *loop, ee_lane *lane, uint64_t seed) {
    ee_lane_clear(lane);
    return loop->world->methods->reset(loop->world, lane->state, &lane->step, seed);
}

ee_status ee_loop_settle(const ee_loop *loop) {
    return loop->world->methods->settle ? loop->world->methods->settle(loop->world) : EE_OK;
}

uint64_t ee_lane_start(const ee_loop *loop, const ee_lane *lane) {
    const ee_world *world = loop->world;
    ee_hasher hasher;
    ee_hash_start(&hasher);
    if (lane->error.size) {
        return 0; /* the world raised, and so has no start */
    }
    if (world->methods->hash_start) {
        world->methods->hash_start(world, lane->state, &hasher);
    } else {
        ee_hash_add(&hasher, lane->step.observation, world->observation_space->size);
    }
    const ee_digest digest = ee_hash_finish(&hasher);
    return ee_digest_u64(&digest);
}

ee_status ee_loop_start(uint64_t *out, ee_loop *loop, uint64_t seed) {
    EE_TRY(ee_lane_reset(loop, loop->lanes, seed));
    EE_TRY(ee_loop_settle(loop));
    *out = ee_lane_start(loop, loop->lanes);
    return EE_OK;
}

void ee_loop_close(ee_loop *loop) {
    ee_agent_close(&loop->agent);
    ee_loop_close_service(loop);
    ee_world_close(&loop->world);
    for (size_t i = 0; loop->lanes && i < loop->played.count; i++) {
        ee_buffer_free(&loop->lanes[i].info);
        ee_buffer_free(&loop->lanes[i].error);
    }
    ee_episodes_free(&loop->played);
    ee_buffer_free(&loop->divergence);
    json_decref(loop->entry);
    free(loop->lanes);
    free(loop->active);
    free(loop->turns);
    free(loop->storage);
    *loop = (ee_loop){0};
}
