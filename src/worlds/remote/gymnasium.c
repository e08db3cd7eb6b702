#include "worlds/remote/gymnasium.h"

#include "process/guest.h"
#include "process/python.h"
#include "worlds/remote/proxy.h"

#include <math.h>

static const ee_field wrapper_fields[] = {
    {"python", EE_FIELD_TEXT, true}, {"arguments", EE_FIELD_OBJECT}, {0}};

static const ee_field bound_fields[] = {{"low", EE_FIELD_REAL}, {"high", EE_FIELD_REAL}, {0}};

static const char *const takes[] = {"last", "sum", "min", "max", NULL};

static const ee_field metric_fields[] = {
    {"info", EE_FIELD_TEXT}, {"take", EE_FIELD_TEXT, .choices = takes}, {0}};

static const ee_field fields[] = {
    {"gymnasium", EE_FIELD_TEXT, true},
    {"interpreter", EE_FIELD_TEXT},
    {"wrappers", EE_FIELD_LIST, .fields = wrapper_fields},
    {"success", EE_FIELD_TEXT},
    {"metrics", EE_FIELD_OBJECT},
    {"return", EE_FIELD_OBJECT, .fields = bound_fields},
    {"max_steps", EE_FIELD_INT, false, 1, 1e9},
    {"fresh", EE_FIELD_BOOL},
    {"seed_argument", EE_FIELD_TEXT},
    {"info", EE_FIELD_TEXTS},
    EE_ON_ERROR_FIELD,
    EE_GUEST_FIELDS,
    {0},
};

static ee_status read_bounds(ee_metric *metric, const json_t *object) {
    metric->low = ee_json_real(object, "low", -INFINITY);
    metric->high = ee_json_real(object, "high", INFINITY);
    if (metric->low > metric->high) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "\"low\" is above \"high\"; swap them");
    }
    return EE_OK;
}

static ee_status describe_metric(ee_metrics *metrics, const char *name, const json_t *object) {
    ee_metric metric = {name};
    EE_TRY(ee_fields_check(object, metric_fields, bound_fields));
    EE_TRY(read_bounds(&metric, object));
    return ee_metrics_add(metrics, name, metric.low, metric.high);
}

static ee_status describe_id(json_t *inputs, const char *id) {
    const size_t length = strlen(id);
    const char *colon = strrchr(id, ':');
    if (length && !colon && (length <= 3 || strcmp(id + length - 3, ".py") != 0)) {
        return EE_OK;
    }
    /* What follows a namespace, as in "ale_py:ALE/Pong-v5", is for Gymnasium to check. */
    const size_t checked = colon ? (size_t)(colon - id) + strcspn(colon, "/") : length;
    return ee_guest_describe_reference(inputs, ee_path_of("%.*s", (int)checked, id).text);
}

static ee_status describe(ee_world_facts *facts, const json_t *entry) {
    EE_TRY(ee_at("gymnasium", describe_id(facts->inputs, ee_json_text(entry, "gymnasium", ""))));
    const json_t *wrappers = json_object_get(entry, "wrappers");
    for (size_t i = 0; i < json_array_size(wrappers); i++) {
        const char *wrapper = ee_json_text(json_array_get(wrappers, i), "python", "");
        EE_TRY(
            ee_at("wrappers", ee_at_index(i, ee_guest_describe_reference(facts->inputs, wrapper))));
    }
    const char *name;
    json_t *metric;
    json_object_foreach (json_object_get(entry, "metrics"), name, metric) {
        if (strcmp(name, "note") != 0) {
            EE_TRY(ee_at("metrics", ee_at(name, describe_metric(&facts->metrics, name, metric))));
        }
    }
    EE_TRY(ee_at("return", read_bounds(&facts->episode_return, json_object_get(entry, "return"))));
    facts->steps.high = ee_json_real(entry, "max_steps", INFINITY);
    return ee_guest_describe(facts->inputs, entry);
}

static ee_status environment(json_t **out, const json_t *entry, const ee_host *host,
                             const json_t *opened) {
    return ee_python_environment(out, host, ee_json_text(entry, "interpreter", NULL),
                                 json_object_get(opened, "packages"));
}

static ee_status open_world(ee_world **out, const json_t *entry, const ee_host *host) {
    json_auto_t *inputs = json_array();
    ee_world_facts facts = {.inputs = inputs};
    EE_TRY(describe(&facts, entry));
    json_auto_t *opening =
        json_pack("{s:O, s:I, s:b, s:b}", "entry", entry, "step_limit",
                  (json_int_t)(host->step_limit ? host->step_limit : UINT32_MAX), "format_1",
                  host->format == EE_FORMAT_1, "pictures", host->pictures);
    if (!opening) {
        return ee_fail_memory();
    }
    EE_AUTO(ee_sandbox_free) ee_sandbox sandbox = {0};
    EE_TRY(ee_guest_sandbox(&sandbox, entry, inputs, host));
    ee_child *child = NULL;
    EE_TRY(ee_python_start_entry(&child, &sandbox, entry, "world",
                                 ee_json_text(entry, "gymnasium", "")));
    const ee_world_proxy_setup setup = {.opening = opening,
                                        .metric_count = facts.metrics.count,
                                        .limits = sandbox.limits,
                                        .environment = environment,
                                        .entry = entry,
                                        .host = host};
    return ee_world_proxy_open(out, child, &setup);
}

const ee_world_kind ee_gymnasium_world = {
    .key = "gymnasium",
    .fields = fields,
    .rules = 1,
    .foreign = true,
    .describe = describe,
    .open = open_world,
};
