/* Plays 256 MiniGrid worlds at random, and counts how their episodes end.
 *
 *     cc main.c $(pkg-config --cflags --libs echoexam) -o batch && ./batch
 *     cmake -S . -B build && cmake --build build && build/batch
 */
#include <echoexam/batch.h>

#include <stdio.h>

enum {
    WORLDS = 256,
    STEPS = 2000
};

static ee_status play(ee_batch *batch) {
    static uint8_t images[WORLDS][7][7][3];
    int32_t missions[WORLDS];
    double rewards[WORLDS];
    uint8_t terminated[WORLDS];
    uint8_t truncated[WORLDS];
    const ee_batch_buffers out = {.size = sizeof out,
                                  .observations = (uint8_t *)images,
                                  .missions = missions,
                                  .rewards = rewards,
                                  .terminated = terminated,
                                  .truncated = truncated};
    uint64_t seeds[WORLDS];
    for (int world = 0; world < WORLDS; world++) {
        seeds[world] = (uint64_t)world;
    }
    ee_status status = ee_batch_reset(batch, &out, seeds, NULL);
    if (status != EE_OK) {
        return status;
    }
    printf("mission: %s\n", ee_batch_mission(batch, missions[0]));

    uint32_t noise = 1;
    int episodes = 0;
    int successes = 0;
    for (int step = 0; step < STEPS; step++) {
        int64_t actions[WORLDS];
        for (int world = 0; world < WORLDS; world++) {
            noise = noise * 1664525 + 1013904223; /* a policy would read images[world] */
            actions[world] = (noise >> 16) % 7;
        }
        status = ee_batch_step(batch, &out, actions);
        if (status != EE_OK) {
            return status;
        }
        for (int world = 0; world < WORLDS; world++) {
            episodes += terminated[world] || truncated[world];
            successes += rewards[world] > 0;
        }
    }
    printf("%d of %d episodes succeeded\n", successes, episodes);
    return EE_OK;
}

int main(void) {
    const ee_batch_options options = {.size = sizeof options,
                                      .id = "MiniGrid-DoorKey-5x5-v0",
                                      .arguments = "{\"max_steps\": 200}",
                                      .count = WORLDS};
    ee_batch *batch = NULL;
    ee_status status = ee_batch_open(&batch, &options);
    if (status == EE_OK) {
        status = play(batch);
    }
    if (status != EE_OK) {
        fprintf(stderr, "%s: %s\n", ee_last_error_code(), ee_last_error_message());
    }
    ee_batch_close(batch);
    return (int)status;
}
