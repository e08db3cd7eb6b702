#include "studies/studies.h"

const ee_study *const ee_studies[] = {
    NULL,
};
