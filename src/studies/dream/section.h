/* report.json's "study" for a finished campaign. docs/experiments/dream.md lists its keys. */
#ifndef EE_STUDIES_DREAM_SECTION_H
#define EE_STUDIES_DREAM_SECTION_H

#include "studies/dream/campaign.h"

/* Fills an empty object. */
ee_status ee_dream_section(json_t *out, const ee_dream_campaign *campaign);

#endif
