/* From requirements to claims, and from claims to the verdict. */
#include "protocol/judge.h"
#include "stats/stats.h"

double ee_claims_level(const ee_protocol *protocol, ee_result_format format) {
    return protocol->alpha * (format == EE_FORMAT_1 ? 1 : 1 + 0x1p-50);
}

bool ee_claim_holds(const ee_claim *claim, bool *holds) {
    bool all = true;
    for (size_t i = 0; i < claim->count; i++) {
        const size_t own = i;
        if (claim->requirements[own].kind == EE_REQUIRE_ANY) {
            holds[own] = false;
            while (i < own + claim->requirements[own].options) {
                holds[own] |= holds[++i];
            }
        }
        all = all && holds[own];
    }
    return all;
}

/* The requirement as it was written, with the worlds that it chose spelled out. */
static json_t *restate(const ee_protocol *protocol, const ee_requirement *requirement) {
    if (requirement->kind == EE_REQUIRE_ANY) {
        return json_pack("{s:[]}", "any");
    }
    json_t *restated = json_deep_copy(requirement->entry);
    json_object_del(restated, "worlds");
    if (requirement->kind != EE_REQUIRE_CHECK && requirement->world_count < protocol->world_count) {
        json_auto_t *worlds = json_array();
        for (size_t i = 0; i < protocol->world_count; i++) {
            if (requirement->worlds[i]) {
                json_array_append_new(worlds, json_string(protocol->worlds[i].name));
            }
        }
        json_object_set(restated, "worlds", worlds);
    }
    return restated;
}

static ee_status apply_holm(ee_judgement *judged, const ee_claim *claim, double alpha) {
    double p[EE_REQUIREMENT_LIMIT] = {0};
    ee_judgement *tests[EE_REQUIREMENT_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < claim->count; i++) {
        if (claim->requirements[i].kind == EE_REQUIRE_TEST) {
            p[count] = judged[i].p;
            tests[count++] = &judged[i];
        }
    }
    bool rejected[EE_REQUIREMENT_LIMIT];
    double adjusted[EE_REQUIREMENT_LIMIT];
    ee_holm(rejected, adjusted, p, count, alpha);
    for (size_t i = 0; i < count; i++) {
        tests[i]->holds = rejected[i];
        EE_TRY(ee_json_set(tests[i]->figures, "p_holm", ee_json_number(adjusted[i])));
    }
    return EE_OK;
}

/* Whether a claim that holds does so by measured figures, and by no test. */
static bool is_untested(const ee_claim *claim, const bool *holds) {
    bool measured = false;
    for (size_t i = 0; i < claim->count; i++) {
        if (holds[i] && claim->requirements[i].kind == EE_REQUIRE_TEST) {
            return false;
        }
        measured = measured || (holds[i] && claim->requirements[i].kind <= EE_REQUIRE_RANGE);
    }
    return measured;
}

static ee_status judge_claim(json_t *list, bool *claim_holds, ee_buffer *untested,
                             const ee_claim *claim, const ee_judging *judging) {
    const ee_tally *tally = judging->tally;
    ee_judgement judged[EE_REQUIREMENT_LIMIT] = {0};
    json_t *options = NULL;
    size_t last_option = 0;
    for (size_t i = 0; i < claim->count; i++) {
        const ee_requirement *requirement = &claim->requirements[i];
        judged[i].figures = restate(tally->protocol, requirement);
        EE_TRY(ee_json_push(options && i <= last_option ? options : list, judged[i].figures));
        EE_TRY(ee_requirement_judge(&judged[i], requirement, judging));
        if (requirement->kind == EE_REQUIRE_ANY) {
            options = json_object_get(judged[i].figures, "any");
            last_option = i + requirement->options;
        }
    }
    EE_TRY(apply_holm(judged, claim, ee_claims_level(tally->protocol, judging->format)));
    bool holds[EE_REQUIREMENT_LIMIT] = {0};
    for (size_t i = 0; i < claim->count; i++) {
        holds[i] = judged[i].holds;
    }
    *claim_holds = ee_claim_holds(claim, holds);
    if (claim->decides && is_untested(claim, holds)) {
        ee_buffer_printf(untested, "%s\"%.100s\"", untested->size ? ", " : "", claim->name);
    }
    for (size_t i = 0; i < claim->count; i++) {
        EE_TRY(ee_json_set(judged[i].figures, "holds", json_boolean(holds[i])));
    }
    return EE_OK;
}

ee_status ee_claims_judge(json_t **out, const char **verdict, const ee_judging *judging) {
    const ee_tally *tally = judging->tally;
    EE_AUTO(ee_buffer_free) ee_buffer untested = {0};
    bool decided = false;
    bool green = true;
    *out = json_array();
    for (size_t i = 0; i < tally->protocol->claim_count; i++) {
        const ee_claim *claim = &tally->protocol->claims[i];
        json_auto_t *requirements = json_array();
        bool holds;
        EE_TRY(judge_claim(requirements, &holds, &untested, claim, judging));
        EE_TRY(ee_json_push(*out,
                            json_pack("{s:s, s:b, s:b, s:O}", "name", claim->name, "holds", holds,
                                      "decides", claim->decides, "requirements", requirements)));
        decided = decided || claim->decides;
        green = green && (holds || !claim->decides);
    }
    *verdict = !decided ? "none" : green ? "green" : "red";
    if (green && untested.size) {
        return ee_warn(judging->warnings, "No test was made for %.1500s, so luck is not ruled out.",
                       untested.data);
    }
    return ee_buffer_status(&untested);
}
