#include "agents/diagnoser/policy.h"

#include "base/fields.h"

enum {
    FIRST_CATALOGUE = 6
};

static const ee_probe CATALOGUE[EE_POLICY_PROBES] = {
    {"22222222"}, {"12222222"}, {"0222"},     {"22122222"},
    {"01010101"}, {"22220101"}, {"01010000"}, {"00100122"},
};

static const ee_field catalogue_fields[] = {
    {"version", EE_FIELD_INT},
    {"order", EE_FIELD_ANY, true},
    {"enabled", EE_FIELD_LIST},
    {"step_budget", EE_FIELD_INT, false, EE_POLICY_LEAST_BUDGET, EE_BODY_BUDGET},
    {0},
};

static const ee_field open_fields[] = {
    {"version", EE_FIELD_INT},
    {"probes", EE_FIELD_TEXTS, true},
    {"step_budget", EE_FIELD_INT, false, EE_POLICY_LEAST_BUDGET, EE_BODY_BUDGET},
    {0},
};

ee_policy ee_policy_open(const ee_probe *probes, size_t count, int budget) {
    ee_policy policy = {EE_POLICY_OPEN, (uint8_t)count, (uint8_t)budget,
                        (uint8_t)((1U << count) - 1)};
    for (size_t i = 0; i < count; i++) {
        memcpy(policy.probes[i].moves, probes[i].moves, (size_t)ee_probe_length(&probes[i]));
        policy.order[i] = (uint8_t)i;
    }
    return policy;
}

ee_policy ee_policy_fixed(ee_policy_version version) {
    const size_t count = version == EE_POLICY_EIGHT ? EE_POLICY_PROBES : FIRST_CATALOGUE;
    ee_policy policy = ee_policy_open(CATALOGUE, count, EE_BODY_BUDGET);
    policy.version = (uint8_t)version;
    return policy;
}

/* Item `index` of a list of integers or a string of digits, or -1 if it is anything else. */
static json_int_t number_at(const json_t *list, size_t index) {
    if (json_is_string(list)) {
        return json_string_value(list)[index] - '0';
    }
    const json_t *item = json_array_get(list, index);
    return json_is_integer(item) ? json_integer_value(item) : -1;
}

static ee_status read_order(ee_policy *out, const json_t *order) {
    const size_t count = json_is_string(order) ? json_string_length(order) : json_array_size(order);
    if (count != FIRST_CATALOGUE && count != EE_POLICY_PROBES) {
        return ee_fail(EE_BAD_INPUT, "bad_policy",
                       "this must list all six probes, or all eight, like [4, 5, 0, 1, 2, 3] or, "
                       "in quotes, \"450123\"; to leave one out, use \"enabled\"");
    }
    *out = ee_policy_fixed(count == FIRST_CATALOGUE ? EE_POLICY_SIX : EE_POLICY_EIGHT);
    unsigned seen = 0;
    for (size_t i = 0; i < count; i++) {
        const json_int_t probe = number_at(order, i);
        if (probe < 0 || probe >= (json_int_t)count || seen >> probe & 1) {
            return ee_at_index(i, ee_fail(EE_BAD_INPUT, "bad_policy",
                                          "an order holds each whole number from 0 to %zu once",
                                          count - 1));
        }
        seen |= 1U << probe;
        out->order[i] = (uint8_t)probe;
    }
    return EE_OK;
}

static ee_status read_enabled(ee_policy *out, const json_t *flags) {
    if (json_array_size(flags) != out->count) {
        return ee_fail(EE_BAD_INPUT, "bad_policy",
                       "found %zu flags; give one for each of %d probes", json_array_size(flags),
                       out->count);
    }
    out->enabled = 0;
    for (size_t i = 0; i < out->count; i++) {
        const json_int_t flag = number_at(flags, i);
        if (flag != 0 && flag != 1) {
            return ee_at_index(i, ee_fail(EE_BAD_INPUT, "bad_policy", "a flag is 0 or 1"));
        }
        out->enabled |= (uint8_t)(flag << i);
    }
    return EE_OK;
}

static ee_status read_probe(ee_probe *probes, size_t index, const json_t *text) {
    const size_t length = json_string_length(text);
    if (length == 0 || length > EE_PROBE_LIMIT || strspn(json_string_value(text), "012") < length) {
        return ee_fail(EE_BAD_INPUT, "bad_policy",
                       "a probe is 1 to %d of the digits 0 (charge), 1 (cool) and 2 (wait)",
                       EE_PROBE_LIMIT);
    }
    memcpy(probes[index].moves, json_string_value(text), length);
    for (size_t i = 0; i < index; i++) {
        if (strcmp(probes[i].moves, probes[index].moves) == 0) {
            return ee_fail(EE_BAD_INPUT, "bad_policy", "%s is listed twice; remove one",
                           probes[i].moves);
        }
    }
    return EE_OK;
}

static ee_status read_probes(ee_policy *out, const json_t *list) {
    const size_t count = json_array_size(list);
    if (count == 0 || count > EE_POLICY_PROBES) {
        return ee_fail(EE_BAD_INPUT, "bad_policy", "found %zu probes; list 1 to %d", count,
                       EE_POLICY_PROBES);
    }
    ee_probe probes[EE_POLICY_PROBES] = {0};
    for (size_t i = 0; i < count; i++) {
        EE_TRY(ee_at_index(i, read_probe(probes, i, json_array_get(list, i))));
    }
    *out = ee_policy_open(probes, count, EE_BODY_BUDGET);
    return EE_OK;
}

ee_status ee_policy_read(ee_policy *out, const json_t *value) {
    const json_t *probes = json_object_get(value, "probes");
    const json_t *enabled = json_object_get(value, "enabled");
    EE_TRY(ee_fields_check_keys(value, (const ee_field *[]){catalogue_fields, open_fields, NULL}));
    if (probes && (enabled || json_object_get(value, "order"))) {
        return ee_at("probes", ee_fail(EE_BAD_INPUT, "bad_policy",
                                       "probes run as they are listed; remove \"order\" and "
                                       "\"enabled\", or remove this"));
    }
    EE_TRY(ee_fields_check(value, probes ? open_fields : catalogue_fields, NULL));
    if (probes) {
        EE_TRY(ee_at("probes", read_probes(out, probes)));
    } else {
        EE_TRY(ee_at("order", read_order(out, json_object_get(value, "order"))));
    }
    if (enabled) {
        EE_TRY(ee_at("enabled", read_enabled(out, enabled)));
    }
    out->budget = (uint8_t)ee_json_int(value, "step_budget", EE_BODY_BUDGET);
    if (ee_json_int(value, "version", out->version) != out->version) {
        return ee_at("version",
                     ee_fail(EE_BAD_INPUT, "bad_policy",
                             "this policy has the form of version %d; 1 orders six probes, 3 "
                             "orders eight, and 4 lists its own",
                             out->version));
    }
    return EE_OK;
}

ee_status ee_policy_read_exact(ee_policy *out, const json_t *value, ee_policy_version version) {
    EE_TRY(ee_policy_read(out, value));
    if (out->version != version) {
        return ee_at("version",
                     ee_fail(EE_BAD_INPUT, "bad_policy", "the version must be %d", version));
    }
    json_auto_t *exact = ee_policy_json(out);
    if (!exact) {
        return ee_fail_memory();
    }
    if (!json_equal(value, exact)) {
        EE_AUTO(ee_buffer_free) ee_buffer place = {0};
        ee_json_difference(&place, value, exact);
        return ee_fail(EE_BAD_INPUT, "bad_policy", "\"%s\" is missing, extra or of the wrong type",
                       ee_buffer_string(&place));
    }
    return EE_OK;
}

json_t *ee_policy_json(const ee_policy *policy) {
    json_auto_t *probes = json_array();
    json_auto_t *order = json_array();
    json_auto_t *enabled = json_array();
    for (int i = 0; i < policy->count; i++) {
        ee_json_append(&probes, json_string(policy->probes[i].moves));
        ee_json_append(&order, json_integer(policy->order[i]));
        ee_json_append(&enabled, json_integer(policy->enabled >> i & 1));
    }
    if (policy->version == EE_POLICY_OPEN) {
        return json_pack("{si sO si}", "version", policy->version, "probes", probes, "step_budget",
                         policy->budget);
    }
    return json_pack("{si sO sO si}", "version", policy->version, "order", order, "enabled",
                     enabled, "step_budget", policy->budget);
}

void ee_policy_name(ee_buffer *out, const ee_policy *policy) {
    const char *gap = "";
    for (int i = 0; i < policy->count; i++) {
        const int probe = policy->order[i];
        if (policy->version == EE_POLICY_OPEN) {
            ee_buffer_printf(out, "%s%s", gap, policy->probes[probe].moves);
            gap = " ";
        } else {
            ee_buffer_printf(out, policy->enabled >> probe & 1 ? "%d" : "(%d)", probe);
        }
    }
    if (policy->budget != EE_BODY_BUDGET) {
        ee_buffer_printf(out, ", budget %d", policy->budget);
    }
}
