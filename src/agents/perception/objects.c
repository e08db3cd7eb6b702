#include "agents/perception/objects.h"

#include <stdlib.h>

/* Frames are mostly flat, so joining runs of one colour costs far less than joining cells. */
typedef struct run {
    uint16_t parent; /* an earlier run of the same object, or itself */
    uint8_t row, start, end, color;
} run;

static uint16_t find_root(run *runs, uint16_t index) {
    while (runs[index].parent != index) {
        runs[index].parent = runs[runs[index].parent].parent;
        index = runs[index].parent;
    }
    return index;
}

static void join(run *runs, uint16_t a, uint16_t b) {
    a = find_root(runs, a);
    b = find_root(runs, b);
    runs[a > b ? a : b].parent = a > b ? b : a;
}

static size_t find_runs(run *runs, const uint8_t *frame, int reach) {
    uint16_t count = 0;
    uint16_t above = 0;
    for (uint8_t y = 0; y < (uint8_t)EE_ARC_SIDE; y++) {
        const uint8_t *row = frame + (size_t)y * EE_ARC_SIDE;
        const uint16_t first = count;
        for (uint8_t start = 0, end = 0; start < EE_ARC_SIDE; start = end, count++) {
            while (end < EE_ARC_SIDE && row[end] == row[start]) {
                end++;
            }
            runs[count] = (run){count, y, start, end, row[start]};
            while (above < first && runs[above].end + reach <= start) {
                above++;
            }
            for (uint16_t i = above; i < first && runs[i].start < end + reach; i++) {
                if (runs[i].color == row[start]) {
                    join(runs, i, count);
                }
            }
        }
        above = first;
    }
    return count;
}

static void extend(ee_object *object, const run *part) {
    object->size += part->end - part->start;
    object->bottom = part->row;
    object->left = part->start < object->left ? part->start : object->left;
    object->right = part->end > object->right ? part->end - 1 : object->right;
}

static int distance_from_middle(const ee_object *object, int x, int y) {
    return abs(2 * x - object->left - object->right) + abs(2 * y - object->top - object->bottom);
}

/* Needs the finished box. */
static void describe(ee_object *object, const run *part) {
    const uint64_t place = (uint64_t)(part->row - object->top) << 8 | (part->start - object->left);
    object->shape += ee_mix(place, part->end - part->start);
    int x = (object->left + object->right) / 2;
    x = x < part->end ? x : part->end - 1;
    x = x < part->start ? part->start : x;
    if (distance_from_middle(object, x, part->row) <
        distance_from_middle(object, object->x, object->y)) {
        object->x = (uint8_t)x;
        object->y = part->row;
    }
}

void ee_objects_read(ee_objects *scene, const uint8_t *frame, bool diagonal) {
    run runs[EE_ARC_CELLS];
    uint16_t owners[EE_ARC_CELLS];
    const size_t count = find_runs(runs, frame, diagonal);
    scene->count = 0;
    for (size_t i = 0; i < count; i++) {
        const run *part = &runs[i];
        if (part->parent == i) {
            owners[i] = (uint16_t)scene->count++;
            scene->objects[owners[i]] = (ee_object){.color = part->color,
                                                    .top = part->row,
                                                    .left = part->start,
                                                    .x = part->start,
                                                    .y = part->row};
        } else {
            owners[i] = owners[part->parent];
        }
        extend(&scene->objects[owners[i]], part);
    }
    for (size_t i = 0; i < count; i++) {
        describe(&scene->objects[owners[i]], &runs[i]);
        uint16_t *row = scene->owner + (size_t)runs[i].row * EE_ARC_SIDE;
        for (size_t x = runs[i].start; x < runs[i].end; x++) {
            row[x] = owners[i];
        }
    }
}
