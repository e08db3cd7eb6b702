#include "contract/facts.h"

int ee_metrics_find(const ee_metrics *metrics, const char *name) {
    for (size_t i = 0; i < metrics->count; i++) {
        if (strcmp(metrics->items[i].name, name) == 0) {
            return (int)i;
        }
    }
    return -1;
}

ee_status ee_metrics_add(ee_metrics *metrics, const char *name, double low, double high) {
    static const char *const columns[] = {"world",     "arm",     "block",   "episode",
                                          "seed",      "steps",   "return",  "success",
                                          "replicate", "failure", "scripted"};
    EE_TRY(ee_name_check(name));
    bool taken = ee_metrics_find(metrics, name) >= 0;
    for (size_t i = 0; i < EE_COUNT(columns); i++) {
        taken = taken || strcmp(columns[i], name) == 0;
    }
    if (taken) {
        return ee_fail(EE_BAD_INPUT, "bad_name",
                       "\"%s\" is already a column of episodes.csv; give the metric another name",
                       name);
    }
    if (metrics->count == EE_METRIC_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "too_many_metrics", "there may be at most %d metrics",
                       EE_METRIC_LIMIT);
    }
    metrics->items[metrics->count++] = (ee_metric){name, low, high};
    return EE_OK;
}

/* The path with no "." parts and no doubled or final slash. False if it has a ".." part. */
static bool tidy_path(ee_buffer *out, const char *path) {
    for (const char *part = path + strspn(path, "/"); *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (length == 2 && strncmp(part, "..", 2) == 0) {
            return false;
        }
        if (length != 1 || part[0] != '.') {
            ee_buffer_text(out, out->size || path[0] == '/' ? "/" : "");
            ee_buffer_add(out, part, length);
        }
        part += length;
    }
    if (!out->size) {
        ee_buffer_text(out, path[0] == '/' ? "/" : ".");
    }
    return true;
}

ee_status ee_inputs_add(json_t *inputs, const char *path) {
    EE_AUTO(ee_buffer_free) ee_buffer tidy = {0};
    if (!tidy_path(&tidy, path)) {
        return ee_fail(
            EE_BAD_INPUT, "path_outside",
            "\"%s\" leaves the protocol's folder, so a result could not carry it; copy or "
            "link it into that folder, or give its absolute path to store only its hash",
            path);
    }
    if (!path[0] || strchr(path, '\\')) {
        return ee_fail(EE_BAD_INPUT, "bad_path",
                       "\"%s\" is no path; write it with forward slashes, such as \"models/a.npz\"",
                       path);
    }
    EE_TRY(ee_buffer_status(&tidy));
    return ee_json_push(inputs, json_string(tidy.data));
}
