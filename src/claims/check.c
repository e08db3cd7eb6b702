/* {"check": NAME}: the study's check of that name passed. */
#include "base/text.h"
#include "claims/requirement.h"
#include "protocol/study.h"

static ee_status check(ee_requirement *self, const ee_protocol *protocol) {
    ee_nearest nearest = {.word = ee_json_text(self->entry, "check", "")};
    for (size_t i = 0; protocol->study && protocol->study->checks[i]; i++) {
        if (strcmp(protocol->study->checks[i], nearest.word) == 0) {
            return EE_OK;
        }
        ee_nearest_offer(&nearest, protocol->study->checks[i]);
    }
    return ee_at("check", ee_fail_unknown("check", &nearest));
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const char *name = ee_json_text(out->requirement->entry, "check", "");
    const json_t *found = json_object_get(judging->checks, name);
    const char *state = ee_json_text(found, "state", "not_run");
    const char *detail = ee_json_text(found, "detail", "");
    out->holds = strcmp(state, "pass") == 0;
    ee_buffer_printf(&out->required, "the check %s passes", name);
    ee_buffer_printf(&out->measured, "%s: %s", state, detail);
    return ee_judgement_add(out, json_pack("{s:s, s:s}", "state", state, "detail", detail));
}

static const ee_field fields[] = {{"check", EE_FIELD_TEXT, true}, {0}};

const ee_requirement_kind ee_check_kind = {"check", fields, NULL, judge, check};
