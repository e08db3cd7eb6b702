/* The providers of a run: the one for arms that name no label, and one for each label. */
#ifndef EE_CELL_PROVIDERS_H
#define EE_CELL_PROVIDERS_H

#include "cell/runtime.h"

/* Opens them, and gives the lock's "model": the first one's identity, or an empty object, with the
 * others' under "labels". */
ee_status ee_providers_connect(json_t **out, ee_runtime *runtime);

/* The one that serves a protocol's "model", or NULL. */
ee_provider *ee_providers_find(const ee_runtime *runtime, const json_t *model);

/* A new reference to its identity, from the lock's "model"; or NULL if there was none. */
json_t *ee_providers_locked(const json_t *locked, const json_t *model);

#endif
