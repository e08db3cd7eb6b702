/* The world "drop": SIM-3's episode. The rig falls in one of twelve rooms, and the observation is
 * the backend's clock. */
#ifndef EE_WORLDS_ROOM_DROP_H
#define EE_WORLDS_ROOM_DROP_H

#include "contract/world.h"
#include "worlds/room/backend.h"
#include "worlds/room/package.h"

enum {
    EE_DROP_ROOMS = 12,
    EE_DROP_WALL = 1, /* the model that is moved */
    EE_DROP_WALL_SHIFT = 500,
    EE_DROP_MOST_STEPS = 1500
};

typedef enum ee_drop_variant {
    EE_DROP_PLAIN,
    EE_DROP_RENAMED,
    EE_DROP_MOVED_WALL,
    EE_DROP_ONTO_WALL, /* from above the moved wall */
    EE_DROP_PAST_WALL  /* from the same point, with the wall where it was */
} ee_drop_variant;
/* The values of "drop" in an entry. NULL ends it. */
extern const char *const ee_drop_variant_names[];

typedef struct ee_drop {
    ee_package package; /* its room's spawn is where the rig is released */
    size_t support;     /* the model on which the rig must come to rest */
    int steps;
} ee_drop;

static inline char ee_drop_split(size_t room) {
    return (char)('A' + room / 4);
}

/* Generates the room, writes its package and reads that back. */
ee_status ee_drop_prepare(ee_drop *out, ee_drop_variant variant, size_t room);

/* The world's values: success, then its metrics. */
enum {
    EE_DROP_RESTED,
    EE_DROP_FALL_MM,
    EE_DROP_FIRST_CONTACT_MS,
    EE_DROP_CONTACT_STEPS,
    EE_DROP_REST_ERROR_MM,
    EE_DROP_TRAJECTORY_ID, /* the first 48 bits of its hash, so that a replay checks every step */
    EE_DROP_VALUES
};

/* A trajectory has the rig at the start and after each step. */
typedef struct ee_trajectory {
    size_t length;
    ee_rig at[EE_DROP_MOST_STEPS + 1];
} ee_trajectory;

void ee_drop_measure(double out[EE_DROP_VALUES], const ee_drop *drop, const ee_trajectory *path);
ee_digest ee_trajectory_digest(const ee_trajectory *path);
/* A list of [time_ns, x_um, y_um, z_um, touching], or NULL; and the reverse. */
json_t *ee_trajectory_json(const ee_trajectory *path);
bool ee_trajectory_read(ee_trajectory *out, const json_t *list);

extern const ee_world_kind ee_drop_world;
/* The backend of a world of that kind. */
ee_backend *ee_drop_backend(ee_world *world);

#endif
