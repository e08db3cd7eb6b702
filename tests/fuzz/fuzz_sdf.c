/* Any SDF is refused, or is a room that is written and read back unchanged. */
#include "worlds/room/import.h"
#include "worlds/room/sdf.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ee_room room;
    json_auto_t *account = json_object();
    if (ee_sdf_read(&room, (const char *)data, size, "fuzz") != EE_OK &&
        ee_sdf_import(&room, account, (const char *)data, size, "fuzz") != EE_OK) {
        return 0;
    }
    for (size_t i = 0; i < room.count; i++) {
        room.models[i].role = EE_ROLE_BARRIER;
    }
    ee_room again;
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_sdf_write(&text, &room);
    if (ee_sdf_read(&again, text.data, text.size, "again") != EE_OK || again.count != room.count ||
        memcmp(again.models, room.models, room.count * sizeof *room.models) != 0) {
        abort();
    }
    room.models[0].role = EE_ROLE_FLOOR;
    room.models[1].role = EE_ROLE_STATION;
    room.spawn = (ee_point){{-3000, 0, room.models[0].box.high[2] + EE_ROOM_SPAWN_HEIGHT}};
    ee_room_route route;
    ee_room_check_geometry(&route, &room);
    return 0;
}
