#include "studies/studies.h"

#include "studies/dream/dream.h"
#include "studies/sim3/sim3.h"

const ee_study *const ee_studies[] = {
    &ee_sim3_study,
    &ee_dream_study,
    NULL,
};
