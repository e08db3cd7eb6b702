#include "agents/perception/changes.h"

#include <limits.h>
#include <stdlib.h>

static void settle(ee_changes *changes, size_t old, uint16_t heir, ee_fate fate) {
    changes->fates[old] = (uint8_t)fate;
    changes->heirs[old] = heir;
    changes->inherited[heir] = true;
}

static void match_in_place(ee_changes *changes, const ee_objects *before, const ee_objects *after,
                           ee_fate fate) {
    for (size_t i = 0; i < before->count; i++) {
        const ee_object *old = &before->objects[i];
        const uint16_t heir = after->owner[old->y * EE_ARC_SIDE + old->x];
        const ee_object *now = &after->objects[heir];
        if (changes->fates[i] == EE_FATE_REMOVED && !changes->inherited[heir] &&
            now->shape == old->shape && now->top == old->top && now->left == old->left &&
            (now->color == old->color) == (fate == EE_FATE_KEPT)) {
            settle(changes, i, heir, fate);
        }
    }
}

static void match_moved(ee_changes *changes, const ee_objects *before, const ee_objects *after) {
    for (size_t i = 0; i < before->count; i++) {
        const ee_object *old = &before->objects[i];
        int nearest = INT_MAX;
        uint16_t heir = 0;
        for (size_t j = 0; changes->fates[i] == EE_FATE_REMOVED && j < after->count; j++) {
            const ee_object *now = &after->objects[j];
            const int distance = abs(now->top - old->top) + abs(now->left - old->left);
            if (!changes->inherited[j] && now->shape == old->shape && now->color == old->color &&
                distance < nearest) {
                nearest = distance;
                heir = (uint16_t)j;
            }
        }
        if (nearest != INT_MAX) {
            settle(changes, i, heir, EE_FATE_MOVED);
        }
    }
}

void ee_changes_find(ee_changes *changes, const ee_objects *before, const ee_objects *after) {
    memset(changes, 0, sizeof *changes);
    match_in_place(changes, before, after, EE_FATE_KEPT);
    match_moved(changes, before, after);
    match_in_place(changes, before, after, EE_FATE_RECOLORED);
    for (size_t cell = 0; cell < EE_ARC_CELLS; cell++) {
        const uint16_t old = before->owner[cell];
        const uint16_t heir = after->owner[cell];
        if (before->objects[old].color != after->objects[heir].color) {
            changes->cells++;
        } else if (changes->fates[old] == EE_FATE_REMOVED && !changes->inherited[heir]) {
            settle(changes, old, heir, EE_FATE_RESHAPED);
        }
    }
}
