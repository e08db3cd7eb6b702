/* A frame from a child. The first byte picks a space and a count. What is read of the rest with no
 * fault must be written as the same bytes, but for the padding. */
#include "process/frames.h"

#include <stdlib.h>

enum {
    MOST_LANES = 4,
    VALUE_ROOM = 64
};

static ee_space *space_of(unsigned choice) {
    switch (choice % 4) {
    case 0:
        return ee_space_discrete(3, 0);
    case 1:
        return ee_space_box(EE_FLOAT16, 2, (size_t[]){3, 2}, -1, 1);
    case 2:
        return ee_space_text(0, 5, NULL);
    default:
        return ee_space_group(3, NULL,
                              (ee_space *[]){ee_space_text(0, 3, "ab"), space_of(1), space_of(2)});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) {
        return 0;
    }
    EE_AUTO(ee_space_free) ee_space *space = space_of(data[0]);
    const size_t count = 1 + data[0] / 4 % MOST_LANES;
    char room[MOST_LANES][VALUE_ROOM];
    void *values[MOST_LANES] = {room[0], room[1], room[2], room[3]};
    const char *faults[MOST_LANES];
    const ee_frame_body body = {(const char *)data + 1, size - 1};
    bool whole = space && ee_frame_read_values(values, faults, count, space, body);
    for (size_t i = 0; whole && i < count; i++) {
        whole = !faults[i];
    }
    if (!whole) {
        return 0;
    }
    EE_AUTO(ee_buffer_free) ee_buffer again = {0};
    ee_frame_write_values(&again, space, (const void *const *)values, count);
    if (again.size != body.size) {
        abort();
    }
    for (size_t i = 0; i < again.size; i++) {
        if (again.data[i] && again.data[i] != body.bytes[i]) {
            abort();
        }
    }
    return 0;
}
