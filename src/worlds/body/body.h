/* A body with a hidden fault. The agent probes it and names the fault; the world judges. */
#ifndef EE_WORLDS_BODY_BODY_H
#define EE_WORLDS_BODY_BODY_H

#include "contract/world.h"
#include "worlds/body/cases.h"

#define EE_BODY_WORLD_ID "DreamBody-v0"

extern const ee_world_kind ee_body_world;

/* These take a world of this kind. */

size_t ee_body_world_cases(const ee_world *world);
/* The case of a seed. A seed past the last case counts round again. */
ee_body_case ee_body_world_case(const ee_world *world, uint64_t seed);
/* How often it has moved a body since it was opened, over all states. */
uint64_t ee_body_world_steps(const ee_world *world);

#endif
