/* What any policy over a catalogue could have resolved in a batch. It is found by replay once the
 * exam is over, and decides nothing. */
#ifndef EE_STUDIES_DREAM_CEILING_H
#define EE_STUDIES_DREAM_CEILING_H

#include "studies/dream/archive.h"

/* A new document: "paths", each with its "probes" and the cases "resolved" by a policy that has
 * only those, for every probe and every ordered pair that fits the budget; and their "union". No
 * three catalogue probes fit, so no policy can pass the union. */
ee_status ee_ceiling(json_t **out, const ee_archive_batch *batch, const ee_policy *catalogue);

#endif
