/* Where an element of an SDF world stands, by the frame semantics of SDFormat. */
#ifndef EE_WORLDS_ROOM_POSES_H
#define EE_WORLDS_ROOM_POSES_H

#include "worlds/room/xml.h"

/* An element, and those that it lies in. */
typedef struct ee_sdf_place {
    const json_t *element;
    const struct ee_sdf_place *outer; /* NULL for the world */
    const json_t *state;              /* what the world's <state> saved of it, or NULL */
} ee_sdf_place;

typedef struct ee_pose {
    double at[3];
    double turn[3][3];
    bool rounded; /* to a quarter turn, as editors write it: 1.57, 1.5708 */
} ee_pose;

/* In the world's frame. Gives NULL, or why it cannot be told. */
const char *ee_pose_find(ee_pose *out, const ee_sdf_place *place);

/* Makes the turn exact, if it is within rounding of quarter turns. */
bool ee_pose_square(ee_pose *pose);

#endif
