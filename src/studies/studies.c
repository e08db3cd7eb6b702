#include "studies/studies.h"

#include "studies/sim3/sim3.h"

const ee_study *const ee_studies[] = {
    &ee_sim3_study,
    NULL,
};
