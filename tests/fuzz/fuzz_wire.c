/* A line from a child: it parses as the plain parser would have it, and if it describes a space and
 * a batch, what is read of them can be written and read again. */
#include "process/values.h"
#include "process/wire.h"

#include <stdlib.h>

enum {
    LANES = 2,
    LARGEST_VALUE = 1 << 16
};

static void try_batch(const ee_space *space, const json_t *batch, ee_buffer *scratch) {
    EE_AUTO_FREE char *first = ee_alloc(space->size, 1);
    EE_AUTO_FREE char *second = ee_alloc(space->size, 1);
    void *values[LANES] = {first, second};
    const char *faults[LANES];
    if (!first || !second ||
        ee_values_read(values, faults, LANES, space, batch, scratch) != EE_OK || faults[0] ||
        faults[1]) {
        return;
    }
    ee_space_objection(space, first);
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    json_auto_t *again = NULL;
    ee_values_write(&text, space, (const void *const *)values, LANES, scratch);
    if (ee_wire_parse(&again, text.data, text.size, scratch) == EE_OK &&
        (ee_values_read(values, faults, LANES, space, again, scratch) != EE_OK || faults[0])) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EE_AUTO(ee_buffer_free) ee_buffer scratch = {0};
    json_auto_t *fast = NULL;
    json_auto_t *plain = NULL;
    const ee_status status = ee_wire_parse(&fast, (const char *)data, size, &scratch);
    if (status != ee_json_parse(&plain, (const char *)data, size, "line") ||
        (status == EE_OK && !json_equal(fast, plain))) {
        abort();
    }
    EE_AUTO(ee_space_free) ee_space *space = NULL;
    if (ee_space_read(&space, json_object_get(fast, "action_space")) == EE_OK &&
        space->size <= LARGEST_VALUE) {
        try_batch(space, json_object_get(fast, "actions"), &scratch);
    }
    return 0;
}
