/* SIM-3's three families of rooms. The order of the draws is part of the published recipe. */
#include "worlds/room/room.h"

#include "base/splitmix64.h"

#include <stdio.h>

enum {
    UNIT = 100,
    ATTEMPTS = 100
};

/* low..high units, as millimetres. */
static int32_t draw(uint64_t *stream, int low, int high) {
    return UNIT * (low + (int32_t)ee_splitmix64_below(stream, (uint64_t)high - (uint64_t)low + 1));
}

static void add(ee_room *room, ee_role role, ee_point centre, ee_point size) {
    static const int32_t greys[] = {
        [EE_ROLE_FLOOR] = 300, [EE_ROLE_BARRIER] = 600, [EE_ROLE_STATION] = 900};
    ee_room_model *model = &room->models[room->count];
    *model = (ee_room_model){.box = ee_box_around(centre, size),
                             .ambient = greys[role],
                             .diffuse = greys[role],
                             .role = role};
    snprintf(model->name, sizeof model->name, "m%zu", room->count++);
}

static void add_wall(ee_room *room, int32_t x, int32_t y, int32_t width, int32_t depth,
                     int32_t height) {
    add(room, EE_ROLE_BARRIER, (ee_point){{x, y, height / 2}}, (ee_point){{width, depth, height}});
}

static void add_station(ee_room *room, int32_t x, int32_t y) {
    add(room, EE_ROLE_STATION, (ee_point){{x, y, 100}}, (ee_point){{600, 600, 200}});
}

static void lay_one_wall(ee_room *room, uint64_t *stream) {
    const int32_t thickness = draw(stream, 2, 4);
    const int32_t x = draw(stream, -6, 6);
    const int32_t half_length = draw(stream, 15, 26);
    const int32_t height = draw(stream, 14, 26);
    const int32_t station_x = draw(stream, 24, 40);
    const int32_t station_y = draw(stream, -12, 12);
    room->spawn.at[0] = draw(stream, -40, -26);
    room->spawn.at[1] = draw(stream, -10, 10);
    add_wall(room, x, 0, thickness, 2 * half_length, height);
    add_station(room, station_x, station_y);
}

static void lay_staggered(ee_room *room, uint64_t *stream) {
    const int32_t thickness = draw(stream, 2, 3);
    const int32_t first_x = draw(stream, -16, -6);
    const int32_t second_x = draw(stream, 6, 16);
    const int32_t first_length = draw(stream, 26, 40);
    const int32_t second_length = draw(stream, 26, 40);
    const int32_t first_height = draw(stream, 14, 24);
    const int32_t second_height = draw(stream, 14, 24);
    const int32_t station_x = draw(stream, 26, 40);
    const int32_t station_y = draw(stream, -26, -10);
    room->spawn.at[0] = draw(stream, -42, -30);
    room->spawn.at[1] = draw(stream, 10, 30);
    add_wall(room, first_x, -first_length / 2, thickness, first_length, first_height);
    add_wall(room, second_x, second_length / 2, thickness, second_length, second_height);
    add_station(room, station_x, station_y);
}

static void lay_pocket(ee_room *room, uint64_t *stream) {
    const int32_t x = draw(stream, 22, 34);
    const int32_t y = draw(stream, -8, 8);
    const int32_t half_depth = draw(stream, 9, 14);
    const int32_t half_width = draw(stream, 12, 18);
    const int32_t height = draw(stream, 6, 12);
    const int32_t thickness = draw(stream, 2, 3);
    room->spawn.at[0] = draw(stream, -42, -26);
    room->spawn.at[1] = draw(stream, -16, 16);
    add_wall(room, x + half_depth, y, thickness, 2 * half_width, height);
    add_wall(room, x, y + half_width, 2 * half_depth, thickness, height);
    add_wall(room, x, y - half_width, 2 * half_depth, thickness, height);
    add_station(room, x, y);
}

ee_status ee_room_generate(ee_room *out, char split, uint64_t seed) {
    static void (*const bases[])(ee_room *, uint64_t *) = {lay_one_wall, lay_staggered, lay_pocket};
    if (split < 'A' || split > 'C') {
        return ee_fail(EE_BAD_INPUT, "unknown_split", "a room's split is A, B or C");
    }
    ee_status status = EE_BAD_INPUT;
    for (int attempt = 0; attempt < ATTEMPTS && status == EE_BAD_INPUT; attempt++) {
        out->count = 0;
        out->spawn.at[2] = EE_ROOM_SPAWN_HEIGHT;
        add(out, EE_ROLE_FLOOR, (ee_point){{0, 0, -100}}, (ee_point){{12000, 12000, 200}});
        bases[split - 'A'](out, &seed);
        ee_room_route route;
        status = ee_room_check_geometry(&route, out);
    }
    return status;
}
