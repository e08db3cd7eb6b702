/* A room: static boxes with roles, and a spawn point. All lengths are whole millimetres. */
#ifndef EE_WORLDS_ROOM_ROOM_H
#define EE_WORLDS_ROOM_ROOM_H

#include "base/json.h"

enum {
    EE_ROOM_FEWEST_MODELS = 3,
    EE_ROOM_MOST_MODELS = 64,
    EE_ROOM_NAME_SIZE = 256,
    EE_ROOM_HALF_WIDTH = 8000,
    EE_ROOM_BOTTOM = -200,
    EE_ROOM_TOP = 4000,
    EE_ROOM_SPAWN_HEIGHT = 1000, /* above the floor's top */
    EE_RIG_RADIUS = 50
};

/* In the order of their names, by which a fingerprint sorts. */
typedef enum ee_role {
    EE_ROLE_BARRIER,
    EE_ROLE_STATION,
    EE_ROLE_FLOOR
} ee_role;
/* NULL ends it. */
extern const char *const ee_role_names[];

typedef struct ee_point {
    int32_t at[3];
} ee_point;

/* Closed: a point on a face lies in it. */
typedef struct ee_box {
    int32_t low[3], high[3];
} ee_box;

typedef struct ee_room_model {
    char name[EE_ROOM_NAME_SIZE];
    ee_box box;
    int32_t ambient, diffuse; /* greys, in thousandths */
    ee_role role;
} ee_room_model;

typedef struct ee_room {
    size_t count;
    ee_room_model models[EE_ROOM_MOST_MODELS];
    ee_point spawn;
} ee_room;

/* Sizes are even. */
ee_box ee_box_around(ee_point centre, ee_point size);
ee_point ee_box_centre(const ee_box *box);
/* Whether the box lies within the bounds of every room. */
bool ee_box_in_bounds(const ee_box *box);
json_t *ee_point_json(ee_point point);

size_t ee_room_count(const ee_room *room, ee_role role);
/* The first model with that role, of which a room with checked roles has at least one. */
size_t ee_room_find(const ee_room *room, ee_role role);

typedef struct ee_room_route {
    ee_point approach;
    int spawn_cells, approach_cells; /* the free cells that each end attaches to */
} ee_room_route;

/* Proves that a body 300 mm in half-side can get from the spawn to the point above the station.
 * Refuses spawn_height, spawn_inside_solid, spawn_off_floor, spawn_column_blocked,
 * station_off_floor, station_column_blocked and goal_unreachable. */
ee_status ee_room_check_geometry(ee_room_route *out, const ee_room *room);

/* The room of a seed. `split` is 'A' (one wall), 'B' (staggered walls) or 'C' (a pocket). */
ee_status ee_room_generate(ee_room *out, char split, uint64_t seed);

/* Covers boxes, greys and roles, but neither names, order nor the spawn. */
ee_status ee_room_fingerprint(ee_digest *out, const ee_room *room);

/* Equal for two rooms whose barriers differ only by a translation and a symmetry of the square. */
ee_digest ee_room_shape(const ee_room *room);

#endif
