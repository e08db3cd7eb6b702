/* The table of studies. */
#ifndef EE_STUDIES_STUDIES_H
#define EE_STUDIES_STUDIES_H

#include "protocol/study.h"

/* NULL ends it. */
extern const ee_study *const ee_studies[];

#endif
