/* What became of each object between two frames. */
#ifndef EE_AGENTS_PERCEPTION_CHANGES_H
#define EE_AGENTS_PERCEPTION_CHANGES_H

#include "agents/perception/objects.h"

typedef enum ee_fate {
    EE_FATE_REMOVED,
    EE_FATE_KEPT,
    EE_FATE_MOVED,     /* the same colour and shape elsewhere */
    EE_FATE_RECOLORED, /* the same cells in another colour */
    EE_FATE_RESHAPED   /* the same colour on some of the same cells */
} ee_fate;

typedef struct ee_changes {
    size_t cells; /* that differ */
    /* For each object before: its fate and, unless it was removed, the object that it became. */
    uint8_t fates[EE_ARC_CELLS];
    uint16_t heirs[EE_ARC_CELLS];
    bool inherited[EE_ARC_CELLS]; /* for each object after; one that is not was added */
} ee_changes;

void ee_changes_find(ee_changes *changes, const ee_objects *before, const ee_objects *after);

#endif
