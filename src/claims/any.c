/* {"any": [...]}: one of the options holds. They are parsed and decided with their claim. */
#include "claims/requirement.h"

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    (void)judging;
    ee_buffer_text(&out->required, "one of these holds");
    return EE_OK;
}

static const ee_field fields[] = {{"any", EE_FIELD_LIST, true}, {0}};

const ee_requirement_kind ee_any_kind = {"any", fields, NULL, judge};
