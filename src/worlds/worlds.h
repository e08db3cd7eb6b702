/* The table of world kinds. */
#ifndef EE_WORLDS_WORLDS_H
#define EE_WORLDS_WORLDS_H

#include "contract/world.h"

/* NULL ends it. */
extern const ee_world_kind *const ee_world_kinds[];

/* The keys that serve every kind. */
extern const ee_field ee_world_fields[];

/* Whether a name that no built-in world has looks like an id of Gymnasium's, and not like a slip.
 */
bool ee_world_name_is_gymnasiums(const char *name);

/* Finds an entry's kind, checks the entry and describes it. Even after a failure the caller
 * releases facts->inputs. */
ee_status ee_world_describe(const ee_world_kind **kind, ee_world_facts *facts, const json_t *entry);

#endif
