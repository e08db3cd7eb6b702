/* Any manifest is refused, or gives a generated room roles and a spawn that can be checked. */
#include "worlds/room/package.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_buffer_add(&text, data, size);
    json_auto_t *manifest = NULL;
    if (ee_manifest_read(&manifest, ee_buffer_string(&text), text.size, "fuzz") != EE_OK) {
        return 0;
    }
    ee_room room;
    if (ee_room_generate(&room, 'A', 0) != EE_OK) {
        abort();
    }
    if (ee_manifest_apply(&room, manifest) == EE_OK) {
        ee_room_route route;
        ee_room_check_geometry(&route, &room);
    }
    return 0;
}
