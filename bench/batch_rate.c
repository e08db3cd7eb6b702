/* Steps a second through the C batch API: random actions, resets and images included.
 *
 *     batch_rate ID [scalar|avx2|avx512 [THREADS [WORLDS]]]
 *
 * Prints the instructions in use, then the rate in the quickest of many short rounds, which other
 * work on the machine disturbs least. */
#include "base/pcg64.h"
#include "base/status.h"
#include "echoexam/batch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ROUNDS = 12,
    ROUND_STEPS = 1 << 21, /* at 1,024 worlds, longer than most step limits */
    ACTION_POOL = 1 << 17  /* each step takes a stretch of it, from a random place */
};

static const char *const instruction_names[] = {"best", "scalar", "avx2", "avx512"};

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static ee_status time_rounds(double *rate, ee_batch *batch, const ee_batch_buffers *out,
                             const ee_batch_facts *facts, clockid_t clock) {
    ee_pcg64 random;
    ee_pcg64_seed(&random, 1);
    EE_AUTO_FREE int64_t *actions = NULL;
    EE_NEW(actions, ACTION_POOL + facts->count);
    for (size_t i = 0; i < ACTION_POOL + facts->count; i++) {
        actions[i] = ee_pcg64_below(&random, (uint32_t)facts->action_count);
    }
    const size_t calls = ROUND_STEPS / facts->count + 1;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = now(clock);
        for (size_t call = 0; call < calls; call++) {
            EE_TRY(ee_batch_step(batch, out, actions + ee_pcg64_below(&random, ACTION_POOL)));
        }
        const double achieved = (double)(calls * facts->count) / (now(clock) - start);
        *rate = achieved > *rate ? achieved : *rate;
    }
    return EE_OK;
}

static ee_status measure(ee_batch *batch, clockid_t clock) {
    ee_batch_facts facts = {.size = sizeof facts};
    EE_TRY(ee_batch_describe(batch, &facts));
    const size_t count = facts.count;
    EE_AUTO_FREE uint8_t *images = ee_alloc(count, facts.observation_size);
    EE_AUTO_FREE int64_t *directions = ee_alloc(count, sizeof *directions);
    EE_AUTO_FREE int32_t *missions = ee_alloc(count, sizeof *missions);
    EE_AUTO_FREE double *rewards = ee_alloc(count, sizeof *rewards);
    EE_AUTO_FREE uint8_t *flags = ee_alloc(count, 2);
    EE_AUTO_FREE uint64_t *seeds = ee_alloc(count, sizeof *seeds);
    if (!images || !directions || !missions || !rewards || !flags || !seeds) {
        return EE_LACKING;
    }
    const ee_batch_buffers out = {sizeof out, images, directions,   missions,
                                  rewards,    flags,  flags + count};
    for (size_t world = 0; world < count; world++) {
        seeds[world] = world;
    }
    EE_TRY(ee_batch_reset(batch, &out, seeds, NULL));
    double rate = 0;
    EE_TRY(time_rounds(&rate, batch, &out, &facts, clock));
    printf("%s %.0f\n", instruction_names[facts.instructions], rate);
    return EE_OK;
}

int main(int count, char **arguments) {
    ee_batch_options options = {.size = sizeof options,
                                .id = count > 1 ? arguments[1] : "MiniGrid-DoorKey-8x8-v0",
                                .threads = count > 3 ? strtoul(arguments[3], NULL, 10) : 1,
                                .count = count > 4 ? strtoul(arguments[4], NULL, 10) : 1024};
    for (size_t i = 0; count > 2 && i < EE_COUNT(instruction_names); i++) {
        if (strcmp(arguments[2], instruction_names[i]) == 0) {
            options.instructions = (ee_batch_instructions)i;
        }
    }
    ee_batch *batch = NULL;
    ee_status status = ee_batch_open(&batch, &options);
    if (status == EE_OK) {
        status = measure(batch, options.threads > 1 ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID);
    }
    if (status != EE_OK) {
        fprintf(stderr, "%s: %s\n", ee_last_error_code(), ee_last_error_message());
    }
    ee_batch_close(batch);
    return (int)status;
}
