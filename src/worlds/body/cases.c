#include "worlds/body/cases.h"

#include "base/mt19937.h"

#include <stdlib.h>

enum {
    ENERGY_LOW = 65,
    ENERGY_COUNT = 32,
    TEMPERATURE_LOW = 40,
    TEMPERATURE_COUNT = 21,
    DOMAIN_BODIES = ENERGY_COUNT * TEMPERATURE_COUNT,
    BODY_LIMIT = (EE_BODY_TOP + 1) * (EE_BODY_TOP + 1)
};

/* Reads up to three digits, any spaces around them, and then the character `end`. */
static bool take_value(uint8_t *out, const char **text, char end) {
    const char *first = *text + strspn(*text, " ");
    const size_t digits = strspn(first, "0123456789");
    const char *after = first + digits + strspn(first + digits, " ");
    if (digits == 0 || digits > 3 || *after != end) {
        return false;
    }
    const long value = strtol(first, NULL, 10);
    *out = (uint8_t)value;
    *text = after + 1;
    return value <= EE_BODY_TOP;
}

static ee_status parse_body(ee_body_case *out, const json_t *list, size_t index) {
    const char *text = json_string_value(json_array_get(list, index));
    const char *rest = text;
    if (!take_value(&out->initial[EE_ENERGY], &rest, '/') ||
        !take_value(&out->initial[EE_TEMPERATURE], &rest, '\0')) {
        return ee_at_index(index, ee_fail(EE_BAD_INPUT, "bad_body",
                                          "\"%.40s\" is no body; write its energy and temperature, "
                                          "each at most 127, like \"70/57\"",
                                          text));
    }
    uint8_t rows[EE_CALIBRATION_ROWS][EE_CHANNELS];
    if (!ee_body_calibrate(rows, EE_ENERGY, out->initial[EE_ENERGY]) ||
        !ee_body_calibrate(rows, EE_TEMPERATURE, out->initial[EE_TEMPERATURE])) {
        return ee_at_index(index, ee_fail(EE_BAD_INPUT, "bad_body",
                                          "the body %s would not survive its calibration; use an "
                                          "energy from 9 and a temperature from 17 to 94",
                                          text));
    }
    return EE_OK;
}

static size_t body_number(const ee_body_case *body) {
    return (size_t)body->initial[EE_ENERGY] * (EE_BODY_TOP + 1) + body->initial[EE_TEMPERATURE];
}

static void shuffle(ee_body_cases *cases, uint64_t seed) {
    ee_mt19937 generator;
    ee_mt19937_seed(&generator, seed);
    for (size_t i = cases->count - 1; i > 0; i--) {
        const size_t j = ee_mt19937_below(&generator, i + 1);
        const ee_body_case moved = cases->items[i];
        cases->items[i] = cases->items[j];
        cases->items[j] = moved;
    }
}

ee_status ee_body_cases_list(ee_body_cases *out, const json_t *entry) {
    *out = (ee_body_cases){0};
    const json_t *listed = json_object_get(entry, "bodies");
    const json_t *except = json_object_get(entry, "except");
    const size_t bodies = listed ? json_array_size(listed) : DOMAIN_BODIES;
    if (bodies > BODY_LIMIT) {
        return ee_at("bodies", ee_fail(EE_BAD_INPUT, "out_of_range",
                                       "this lists %zu bodies; keep to %d", bodies, BODY_LIMIT));
    }
    EE_AUTO_FREE bool *left_out = NULL;
    EE_NEW(left_out, BODY_LIMIT);
    for (size_t i = 0; i < json_array_size(except); i++) {
        ee_body_case body;
        EE_TRY(ee_at("except", parse_body(&body, except, i)));
        left_out[body_number(&body)] = true;
    }
    EE_NEW(out->items, bodies * EE_BODY_CONDITIONS);
    for (size_t i = 0; i < bodies; i++) {
        ee_body_case body = {{(uint8_t)(ENERGY_LOW + i / TEMPERATURE_COUNT),
                              (uint8_t)(TEMPERATURE_LOW + i % TEMPERATURE_COUNT)}};
        if (listed) {
            EE_TRY(ee_at("bodies", parse_body(&body, listed, i)));
        }
        while (!left_out[body_number(&body)] && body.condition < EE_BODY_CONDITIONS) {
            out->items[out->count++] = body;
            body.condition++;
        }
    }
    if (out->count == 0) {
        return ee_at("bodies", ee_fail(EE_BAD_INPUT, "bad_body", "no body is left; list one"));
    }
    if (json_object_get(entry, "shuffle")) {
        shuffle(out, ee_json_seed(entry, "shuffle", 0));
    }
    return EE_OK;
}

void ee_body_cases_free(ee_body_cases *cases) {
    free(cases->items);
    *cases = (ee_body_cases){0};
}
