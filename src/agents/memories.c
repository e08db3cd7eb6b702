#include "agents/memories.h"

#include "agents/explorer/files.h"
#include "agents/relational/lessons.h"
#include "base/files.h"

ee_status ee_memory_load(ee_memory **out, const char *path) {
    *out = NULL;
    if (ee_path_has_extension(path, "json")) {
        ee_lessons *lessons = NULL;
        EE_TRY(ee_lessons_load(&lessons, path));
        *out = &lessons->base;
        return EE_OK;
    }
    ee_roles *roles = NULL;
    EE_TRY(ee_roles_load(&roles, path));
    *out = &roles->base;
    return EE_OK;
}

static bool same_thresholds(ee_convincing a, ee_convincing b) {
    return a.count == b.count && a.percent == b.percent;
}

static ee_status encode(ee_buffer *out, const ee_memory *memory, const char *path) {
    const ee_roles *roles = ee_roles_of(memory);
    if (roles && ee_path_has_extension(path, "wsp")) {
        return ee_wsp_write(roles, out);
    }
    if (!ee_path_has_extension(path, memory->methods->extension)) {
        return ee_fail(EE_BAD_INPUT, "memory_kind",
                       "%s does not name a format of this memory; end it in .%s%s", path,
                       memory->methods->extension, roles ? " or .wsp" : "");
    }
    if (roles && !same_thresholds(roles->convincing, EE_CONVINCING_DEFAULT)) {
        return ee_fail(EE_BAD_INPUT, "memory_thresholds",
                       "%s would lose this memory's n_min of %u and pct of %u, which JSONL cannot "
                       "hold; keep it as .wsp, which every command and protocol reads",
                       path, roles->convincing.count, roles->convincing.percent);
    }
    return memory->methods->write(memory, out);
}

ee_status ee_memory_save(const ee_memory *memory, const char *path) {
    EE_AUTO(ee_buffer_free) ee_buffer bytes = {0};
    EE_TRY(encode(&bytes, memory, path));
    return ee_file_write(path, ee_buffer_string(&bytes), bytes.size, EE_WRITE_SYNC);
}

static ee_status merge_roles(ee_roles *roles, const ee_roles *more) {
    if (!same_thresholds(roles->convincing, more->convincing)) {
        return ee_fail(EE_BAD_INPUT, "memory_thresholds",
                       "these memories differ in n_min or pct; merge only those that agree");
    }
    /* It told of one history, and this is now another. */
    json_decref(roles->provenance);
    roles->provenance = NULL;
    const size_t rows = ee_roles_rows(more);
    for (size_t i = 0; i < rows; i++) {
        EE_TRY(ee_roles_learn(roles, ee_roles_row(more, i)));
    }
    return EE_OK;
}

ee_status ee_memory_merge(ee_memory *memory, const ee_memory *more) {
    if (memory->methods != more->methods) {
        return ee_fail(EE_BAD_INPUT, "memory_kind",
                       "a role memory and a relational one cannot be merged; name one kind only");
    }
    return ee_roles_of(memory) ? merge_roles(ee_roles_of(memory), ee_roles_of(more))
                               : ee_lessons_merge(ee_lessons_of(memory), ee_lessons_of(more));
}

ee_status ee_memory_summary(json_t **out, const ee_memory *memory, bool with_rules) {
    const ee_digest head = memory->methods->head(memory);
    const ee_roles *roles = ee_roles_of(memory);
    const ee_lessons *lessons = ee_lessons_of(memory);
    json_auto_t *summary =
        roles ? json_pack("{s:s, s:o, s:I, s:i, s:i, s:O*}", "memory", "role", "head",
                          ee_json_hex(&head), "attempts", (json_int_t)ee_roles_rows(roles), "n_min",
                          (int)roles->convincing.count, "pct", (int)roles->convincing.percent,
                          "provenance", roles->provenance)
              : json_pack("{s:s, s:o, s:I, s:I}", "memory", "relational", "head",
                          ee_json_hex(&head), "episodes", (json_int_t)lessons->episodes, "deaths",
                          (json_int_t)lessons->deaths);
    if (!summary) {
        return ee_fail_memory();
    }
    if (with_rules) {
        EE_TRY(ee_json_set(summary, "rules", json_array()));
        json_t *rules = json_object_get(summary, "rules");
        EE_TRY(roles ? ee_roles_explain(roles, rules) : ee_lessons_explain(lessons, rules));
    }
    *out = json_incref(summary);
    return EE_OK;
}

ee_status ee_memory_describe(char **out, const ee_memory *memory) {
    json_auto_t *summary = NULL;
    EE_TRY(ee_memory_summary(&summary, memory, true));
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, summary, EE_JSON_PRETTY);
    EE_TRY(ee_buffer_status(&text));
    *out = text.data;
    text = (ee_buffer){0};
    return EE_OK;
}

void ee_memory_free(ee_memory *memory) {
    ee_memory_close(&memory);
}
