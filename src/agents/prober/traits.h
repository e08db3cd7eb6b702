/* What can be said of an id that stays true under new ids and on a board of another size. */
#ifndef EE_AGENTS_PROBER_TRAITS_H
#define EE_AGENTS_PROBER_TRAITS_H

#include "agents/board/scene.h"

enum {
    EE_TRAIT_UNDERFOOT = 1, /* the agent started on it */
    EE_TRAIT_MOVES = 2,
    EE_TRAIT_LONE = 4,      /* it fills exactly one cell */
    EE_TRAIT_ON_EDGE = 8,   /* it has a cell on the outer ring */
    EE_TRAIT_ENCLOSES = 16, /* it fills most of the ring */
    /* Among the things that are neither underfoot nor enclose, another has more cells, or fewer. */
    EE_TRAIT_HAS_LARGER = 32,
    EE_TRAIT_HAS_SMALLER = 64,

    EE_TRAIT_COUNT = 7,
    EE_TRAIT_SETS = 1 << EE_TRAIT_COUNT
};

/* Brings the traits of every id on the board up to date, and says whether any changed. */
bool ee_traits_update(uint8_t traits[EE_ID_COUNT], const ee_scene *scene);

#endif
