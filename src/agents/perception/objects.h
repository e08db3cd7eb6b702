/* The objects of a frame: its connected components of one colour. */
#ifndef EE_AGENTS_PERCEPTION_OBJECTS_H
#define EE_AGENTS_PERCEPTION_OBJECTS_H

#include "base/splitmix64.h"
#include "worlds/arc/view.h"

typedef struct ee_object {
    uint64_t shape; /* equal for the same cells at any place and in any colour */
    uint16_t size;
    uint8_t color;
    uint8_t top, left, bottom, right; /* inclusive */
    uint8_t x, y;                     /* its own cell nearest to the middle of that box */
} ee_object;

/* The objects in the order of their first cells. It is large; keep it off small stacks. */
typedef struct ee_objects {
    size_t count;
    ee_object objects[EE_ARC_CELLS];
    uint16_t owner[EE_ARC_CELLS]; /* each cell's object */
} ee_objects;

/* Cells connect through their sides and, if `diagonal` is set, through their corners. */
void ee_objects_read(ee_objects *scene, const uint8_t *frame, bool diagonal);

/* Folds a number into a hash. */
static inline uint64_t ee_mix(uint64_t hash, uint64_t number) {
    uint64_t state = hash * 0x2545f4914f6cdd1dU + number;
    return ee_splitmix64_next(&state);
}

/* Equal for objects that look alike. */
static inline uint64_t ee_object_look(const ee_object *object) {
    return ee_mix(object->shape, object->color);
}

#endif
