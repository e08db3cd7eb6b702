/* The starts that arms say they trained on. New seeds are often old maps. */
#ifndef EE_CELL_STARTS_H
#define EE_CELL_STARTS_H

#include "cell/runtime.h"

/* Both fill runtime->starts, and map each set's name in a result folder to its digest. The first
 * resets the worlds; the second reads what ee_starts_store wrote. */
ee_status ee_starts_find(json_t **out, ee_runtime *runtime);
ee_status ee_starts_load(json_t **out, ee_runtime *runtime);
ee_status ee_starts_store(const ee_runtime *runtime);
/* Refuses what ee_starts_find would for its size, and resets no world. */
ee_status ee_starts_check(ee_runtime *runtime);

/* Whether ee_starts_find would run outside code. */
bool ee_starts_are_foreign(const ee_protocol *protocol);

/* Sorts, and drops repeats. */
void ee_starts_tidy(ee_starts *starts);
bool ee_starts_contain(const ee_starts *starts, uint64_t start);

#endif
