#include "cell/memories.h"

#include "cell/lock.h"
#include "cell/loop.h"

#include <math.h>
#include <stdlib.h>

typedef struct loops {
    ee_loop *items;
    size_t count;
} loops;

static void close_loops(loops *all) {
    for (size_t i = 0; i < all->count; i++) {
        ee_loop_close(&all->items[i]);
    }
    free(all->items);
}

static ee_status add_cost(json_t *record, const char *name, double value) {
    return ee_json_set(record, name,
                       ee_json_number(ee_json_real(record, name, 0) + (isnan(value) ? 0 : value)));
}

static ee_status add_costs(json_t *totals, const ee_loop *loop) {
    const double *values = loop->played.items[0].values;
    const ee_metrics *metrics = &loop->cell.world->facts.metrics;
    EE_TRY(add_cost(totals, "steps", values[EE_VALUE_STEPS]));
    EE_TRY(add_cost(totals, "success", values[EE_VALUE_SUCCESS]));
    for (size_t i = 0; i < metrics->count; i++) {
        EE_TRY(add_cost(totals, metrics->items[i].name, values[EE_VALUE_OWN + i]));
    }
    return EE_OK;
}

static ee_status train(json_t *record, ee_runtime *runtime, ee_memory *memory,
                       const ee_training *training, size_t block) {
    const ee_training_worlds *worlds = &training->worlds;
    EE_AUTO(close_loops) loops all = {0};
    EE_NEW(all.items, worlds->count);
    for (size_t i = 0; i < worlds->count; i++) {
        const ee_cell cell = {
            .block = block, .world = &worlds->items[i].world, .player = &training->player};
        ee_loop *loop = &all.items[all.count++];
        EE_TRY(ee_loop_open(loop, runtime, &cell));
        loop->setup.memory = memory;
        loop->setup.learning = true;
    }
    json_auto_t *totals = json_object();
    for (size_t episode = 0; episode < training->episodes; episode++) {
        for (size_t i = 0; i < worlds->count; i++) {
            const ee_seed_formula *seeds = &worlds->items[i].seeds;
            const uint64_t seed = seeds->first + block * seeds->block_stride + episode;
            EE_TRY(ee_loop_play(&all.items[i],
                                &(ee_round){.first = episode, .count = 1, .seeds = &seed}));
            EE_TRY(add_costs(totals, &all.items[i]));
        }
    }
    const ee_digest head = memory->methods->head(memory);
    EE_TRY(ee_json_set(record, "head", ee_json_hex(&head)));
    EE_TRY(ee_json_set(record, "episodes",
                       ee_json_number((double)(training->episodes * worlds->count))));
    return ee_json_set(record, "totals", json_incref(totals));
}

ee_status ee_memory_train(ee_memory **out, ee_runtime *runtime, const ee_training *training,
                          size_t block) {
    json_auto_t *record = json_object();
    EE_TRY(training->player.kind->open_memory(out, NULL));
    return train(record, runtime, *out, training, block);
}

typedef struct training_job {
    ee_runtime *runtime;
    const json_t *records;
    const json_t *lock;
} training_job;

static ee_status train_task(void *context, size_t index, size_t worker) {
    (void)worker;
    const training_job *job = context;
    ee_runtime *runtime = job->runtime;
    const ee_training *training =
        &runtime->protocol->trainings[index / runtime->protocol->planned_blocks];
    const size_t block = index % runtime->protocol->planned_blocks;
    json_t *record = json_array_get(json_object_get(job->records, training->player.name), block);
    if (ee_lock_is_outdated(job->lock, training->player.kind)) {
        const json_t *locked =
            json_object_get(json_object_get(job->lock, "memories"), training->player.name);
        json_object_update(record, json_array_get(locked, block));
        return EE_OK;
    }
    EE_TRY(training->player.kind->open_memory(&runtime->trained[index], NULL));
    const ee_status status = train(record, runtime, runtime->trained[index], training, block);
    if (status != EE_OK) {
        ee_error_prefix("training %s: ", training->player.name);
    }
    return status;
}

ee_status ee_memories_retrain(json_t **out, ee_runtime *runtime, const json_t *lock) {
    const ee_protocol *protocol = runtime->protocol;
    *out = json_object();
    for (size_t i = 0; i < protocol->training_count; i++) {
        json_t *blocks = json_array();
        EE_TRY(ee_json_set(*out, protocol->trainings[i].player.name, blocks));
        for (size_t block = 0; block < protocol->planned_blocks; block++) {
            EE_TRY(ee_json_push(blocks, json_object()));
        }
    }
    return ee_pool_run(&runtime->pool, protocol->training_count * protocol->planned_blocks,
                       train_task, &(training_job){runtime, *out, lock});
}

ee_status ee_memories_train(json_t **out, ee_runtime *runtime) {
    return ee_memories_retrain(out, runtime, NULL);
}

ee_status ee_memories_load(json_t **out, ee_runtime *runtime) {
    *out = json_object();
    for (size_t i = 0; i < runtime->protocol->player_count; i++) {
        const ee_player *player = &runtime->protocol->players[i];
        if (player->memory_file) {
            EE_TRY(player->kind->open_memory(
                &runtime->loaded[i], ee_path_join(runtime->host.base, player->memory_file).text));
            const ee_digest head = runtime->loaded[i]->methods->head(runtime->loaded[i]);
            EE_TRY(ee_json_set(*out, player->memory_file, ee_json_hex(&head)));
        }
    }
    return EE_OK;
}

typedef struct visit_job {
    const ee_runtime *runtime;
    ee_memory_visit *visit;
    const void *context;
} visit_job;

static ee_status visit_task(void *context, size_t index, size_t worker) {
    (void)worker;
    const visit_job *job = context;
    const size_t blocks = job->runtime->protocol->planned_blocks;
    const ee_memory *memory = job->runtime->trained[index];
    if (!memory) {
        return EE_OK;
    }
    EE_AUTO(ee_buffer_free) ee_buffer bytes = {0};
    EE_TRY(memory->methods->write(memory, &bytes));
    EE_TRY(ee_buffer_status(&bytes));
    const ee_path name = ee_path_of("inputs/memories/phase-%zu-block-%zu.%s", index / blocks,
                                    index % blocks, memory->methods->extension);
    return job->visit(job->context, name.text, &bytes);
}

ee_status ee_memories_each(const ee_runtime *runtime, ee_memory_visit *visit, const void *context) {
    return ee_parallel(runtime->protocol->training_count * runtime->protocol->planned_blocks,
                       runtime->pool.jobs, visit_task, NULL, &(visit_job){runtime, visit, context});
}
