/* A byte that picks a MiniGrid id, then its constructor arguments. What opens is also played. */
#include "base/buffer.h"
#include "echoexam/batch.h"

enum {
    WORLDS = 8
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0 || !ee_batch_id(data[0])) {
        return 0;
    }
    EE_AUTO(ee_buffer_free) ee_buffer arguments = {0};
    ee_buffer_add(&arguments, data + 1, size - 1);
    const ee_batch_options options = {sizeof options, ee_batch_id(data[0]),
                                      ee_buffer_string(&arguments), WORLDS};
    ee_batch *batch = NULL;
    ee_batch_facts facts = {.size = sizeof facts};
    if (ee_batch_open(&batch, &options) != EE_OK || ee_batch_describe(batch, &facts) != EE_OK) {
        return 0;
    }
    EE_AUTO_FREE uint8_t *images = ee_alloc(WORLDS, facts.observation_size);
    const ee_batch_buffers out = {.size = sizeof out, .observations = images};
    ee_status status =
        ee_batch_reset(batch, &out, (uint64_t[WORLDS]){0, 1, 2, 3, 4, 5, 6, 7}, NULL);
    for (size_t step = 0; step < size && status == EE_OK; step++) {
        int64_t actions[WORLDS];
        for (size_t world = 0; world < WORLDS; world++) {
            actions[world] = data[(step + world) % size] % 7;
        }
        status = ee_batch_step(batch, &out, actions);
    }
    ee_batch_close(batch);
    return 0;
}
