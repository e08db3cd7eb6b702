#include "studies/dream/reply.h"

static ee_status read_candidates(ee_reply *out, const json_t *document, ee_policy_version version) {
    const json_t *candidates = json_object_get(document, "candidates");
    const size_t count = json_array_size(candidates);
    if (json_object_size(document) != 1 || count == 0 || count > EE_REPLY_POLICIES) {
        return ee_fail(EE_BAD_INPUT, "bad_reply",
                       "its only key must be \"candidates\", with 1 to %d policies",
                       EE_REPLY_POLICIES);
    }
    for (size_t i = 0; i < count; i++) {
        const json_t *policy = json_array_get(candidates, i);
        EE_TRY(ee_at("candidates",
                     ee_at_index(i, ee_policy_read_exact(&out->policies[i], policy, version))));
    }
    out->count = count;
    return EE_OK;
}

ee_status ee_reply_read(ee_reply *out, const char *text, size_t size, const char *outcome,
                        ee_policy_version version) {
    out->count = 0;
    if (strcmp(outcome, "length") == 0 || strcmp(outcome, "context_full") == 0) {
        return ee_fail(EE_BAD_INPUT, "reply_truncated", "the reply was cut off");
    }
    if (strcmp(outcome, "ok") != 0) {
        return ee_fail(EE_BAD_INPUT, "reply_missing", "the call ended with no reply");
    }
    if (size > EE_REPLY_BYTES) {
        return ee_fail(EE_BAD_INPUT, "reply_too_large", "the reply has %zu bytes, past %d", size,
                       EE_REPLY_BYTES);
    }
    json_auto_t *document = NULL;
    EE_TRY(ee_json_parse(&document, text, size, "the reply"));
    return ee_json_locate(read_candidates(out, document, version), "the reply", NULL);
}

/* The rule rest-M lists the probes of the set M in any order. */
static void add_orders(ee_buffer *out, int count) {
    for (unsigned set = 1; set < 1U << count; set++) {
        const char *bar = "";
        ee_buffer_printf(out, "rest-%u ::=", set);
        for (int probe = 0; probe < count; probe++) {
            const unsigned rest = set & ~(1U << probe);
            if (rest != set) {
                ee_buffer_printf(out, rest ? "%s \"%d,\" rest-%u" : "%s \"%d\"", bar, probe, rest);
                bar = " |";
            }
        }
        ee_buffer_text(out, "\n");
    }
}

void ee_reply_grammar(ee_buffer *out, ee_policy_version version) {
    ee_buffer_printf(out,
                     "root ::= \"{\\\"candidates\\\":[\" policy (\",\" policy){0,%d} \"]}\"\n"
                     "policy ::= \"{\\\"version\\\":%d,\" plan \"],\\\"step_budget\\\":\" budget "
                     "\"}\"\n"
                     "budget ::= [4-9] | \"1\" [0-2]\n",
                     EE_REPLY_POLICIES - 1, version);
    if (version == EE_POLICY_OPEN) {
        ee_buffer_printf(out,
                         "plan ::= \"\\\"probes\\\":[\" probe (\",\" probe){0,%d}\n"
                         "probe ::= \"\\\"\" [0-2]{1,%d} \"\\\"\"\n",
                         EE_POLICY_PROBES - 1, EE_PROBE_LIMIT);
        return;
    }
    const int count = ee_policy_fixed(version).count;
    ee_buffer_printf(out,
                     "plan ::= \"\\\"order\\\":[\" rest-%u \"],\\\"enabled\\\":[\" [01] "
                     "(\",\" [01]){%d}\n",
                     (1U << count) - 1, count - 1);
    add_orders(out, count);
}

/* These take over their argument. */
static json_t *list_schema(json_t *item, int least, int most) {
    return json_pack("{ss so si si}", "type", "array", "items", item, "minItems", least, "maxItems",
                     most);
}

static json_t *object_schema(json_t *members) {
    json_t *required = json_array();
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at)) {
        json_array_append_new(required, json_string(json_object_iter_key(at)));
    }
    return json_pack("{ss so so sb}", "type", "object", "properties", members, "required", required,
                     "additionalProperties", false);
}

static json_t *number_schema(int low, int high) {
    return json_pack("{ss si si}", "type", "integer", "minimum", low, "maximum", high);
}

json_t *ee_reply_schema(ee_policy_version version) {
    json_t *members = json_pack("{so}", "version", number_schema(version, version));
    if (version == EE_POLICY_OPEN) {
        json_t *probe = json_pack("{ss so}", "type", "string", "pattern",
                                  json_sprintf("^[0-2]{1,%d}$", EE_PROBE_LIMIT));
        json_object_set_new(members, "probes", list_schema(probe, 1, EE_POLICY_PROBES));
    } else {
        const int count = ee_policy_fixed(version).count;
        json_object_set_new(members, "order",
                            list_schema(number_schema(0, count - 1), count, count));
        json_object_set_new(members, "enabled", list_schema(number_schema(0, 1), count, count));
    }
    json_object_set_new(members, "step_budget",
                        number_schema(EE_POLICY_LEAST_BUDGET, EE_BODY_BUDGET));
    return object_schema(
        json_pack("{so}", "candidates", list_schema(object_schema(members), 1, EE_REPLY_POLICIES)));
}
