#include "worlds/scale.h"

#include <math.h>

bool ee_scale_of(ee_scale *out, const json_t *entry) {
    const json_t *scale = json_object_get(entry, "scale");
    *out = (ee_scale){json_number_value(json_array_get(scale, 0)),
                      json_number_value(json_array_get(scale, 1))};
    return scale != NULL;
}

ee_status ee_scale_check(const json_t *entry) {
    ee_scale scale;
    if (!ee_scale_of(&scale, entry)) {
        return EE_OK;
    }
    const json_t *list = json_object_get(entry, "scale");
    if (json_array_size(list) != 2 || !json_is_number(json_array_get(list, 0)) ||
        !json_is_number(json_array_get(list, 1))) {
        return ee_fail(EE_BAD_INPUT, "wrong_type",
                       "this must be [zero, one]: the two returns that count as 0 and as 1");
    }
    const double gap = fabs(scale.one - scale.zero);
    if (gap < 1e-100 || gap > 1e100) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "the returns that count as 0 and as 1 must differ, by 1e-100 to 1e100");
    }
    return EE_OK;
}
