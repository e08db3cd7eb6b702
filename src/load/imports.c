#include "load/imports.h"

#include "claims/claims.h"
#include "load/rewrite.h"
#include "protocol/imported.h"
#include "protocol/parse.h"

static bool is_all_scores(json_t *arms) {
    const char *name;
    json_t *entry;
    json_object_foreach (arms, name, entry) {
        if (!ee_is_note(name, entry) && !ee_json_text(entry, "scores", NULL)) {
            return false;
        }
    }
    return json_object_size(arms) > 0;
}

static bool is_only_a_name(const json_t *world) {
    const size_t others = !!json_object_get(world, "scale") + !!json_object_get(world, "note");
    return json_is_object(world) && json_object_size(world) == others;
}

/* The worlds as an object with no note, whether the protocol has that or a list. */
static ee_status name_worlds(json_t *names, json_t *worlds) {
    const char *name;
    size_t index;
    json_t *entry;
    json_array_foreach (worlds, index, entry) {
        if (json_is_string(entry)) {
            EE_TRY(ee_json_set(names, json_string_value(entry), json_object()));
        }
    }
    json_object_foreach (worlds, name, entry) {
        if (!ee_is_note(name, entry)) {
            EE_TRY(ee_json_set(names, name, json_incref(entry)));
        }
    }
    return EE_OK;
}

ee_status ee_imports_name_worlds(json_t *document, const char *base) {
    json_auto_t *resolved = NULL;
    EE_TRY(ee_parameters_fill(&resolved, document));
    if (!is_all_scores(json_object_get(resolved, "arms"))) {
        return EE_OK;
    }
    EE_AUTO(ee_score_files_free) ee_score_files files = {base};
    json_t *written = json_object_get(resolved, "worlds");
    json_auto_t *worlds = json_object();
    EE_TRY(name_worlds(worlds, written));
    const char *name;
    json_t *entry;
    json_object_foreach (written ? NULL : json_object_get(resolved, "arms"), name, entry) {
        const ee_sheet *sheet;
        if (!ee_is_note(name, entry)) {
            EE_TRY(ee_at("arms", ee_at(name, ee_score_files_get(&sheet, &files, entry))));
            EE_TRY(ee_score_file_worlds(worlds, sheet, ee_json_text(entry, "arm", name)));
        }
    }
    if (!written ||
        (json_is_array(written) && json_array_size(written) == json_object_size(worlds))) {
        EE_TRY(ee_json_set(document, "worlds", json_incref(worlds)));
    }
    json_object_foreach (json_object_get(document, "worlds"), name, entry) {
        if (is_only_a_name(entry)) {
            EE_TRY(ee_json_set(entry, "imported", json_true()));
        }
    }
    return EE_OK;
}

static ee_status set_default(json_t *object, const char *key, size_t value) {
    if (json_object_get(object, key)) {
        return EE_OK;
    }
    return ee_json_set(object, key, json_integer((json_int_t)value));
}

static ee_status shape_arm(ee_score_shape *out, ee_score_files *files, const char *name,
                           const json_t *entry, const json_t *worlds) {
    const ee_sheet *sheet;
    EE_TRY(ee_score_files_get(&sheet, files, entry));
    return ee_score_file_shape(out, sheet, ee_json_text(entry, "arm", name), worlds);
}

ee_status ee_imports_count_runs(json_t *document, const char *base) {
    json_auto_t *resolved = NULL;
    EE_TRY(ee_parameters_fill(&resolved, document));
    EE_AUTO(ee_score_files_free) ee_score_files files = {base};
    json_auto_t *worlds = json_object();
    EE_TRY(name_worlds(worlds, json_object_get(resolved, "worlds")));
    ee_score_shape shared = {0};
    const char *name;
    json_t *entry;
    json_object_foreach (json_object_get(resolved, "arms"), name, entry) {
        json_t *written = json_object_get(json_object_get(document, "arms"), name);
        ee_score_shape shape;
        if (!json_object_size(worlds) || !ee_json_text(entry, "scores", NULL)) {
            continue;
        }
        EE_TRY(ee_at("arms", ee_at(name, shape_arm(&shape, &files, name, entry, worlds))));
        if (shape.labelled && json_is_object(written)) {
            EE_TRY(set_default(written, "replicates", shape.runs));
        }
        if (!shared.runs) {
            shared = shape;
        }
        shared.blocks = shape.blocks == shared.blocks ? shape.blocks : 0;
        shared.episodes = shape.episodes == shared.episodes ? shape.episodes : 0;
    }
    if (!is_all_scores(json_object_get(resolved, "arms"))) {
        return EE_OK;
    }
    EE_TRY(set_default(document, "blocks", shared.blocks ? shared.blocks : 1));
    /* Where the runs differ in length, each counts as one score. */
    const size_t blocks = (size_t)ee_json_int(document, "blocks", 1);
    const size_t episodes = shared.blocks * shared.episodes / (blocks ? blocks : 1);
    return set_default(document, "episodes", episodes ? episodes : 1);
}

static const char *file_of(const ee_protocol *protocol, const ee_arm *arm) {
    return arm ? ee_json_text(protocol->players[arm->first_player].entry, "scores", "") : "";
}

/* Why scores cannot support the requirement, or NULL. */
static const char *objection(const ee_requirement *rule, const ee_protocol *protocol) {
    static const char *const of_means[] = {"mean", "ratio", "wilcoxon", "permutation",
                                           "stratified"};
    size_t kind = 0;
    while (kind < EE_COUNT(of_means) && strcmp(of_means[kind], rule->kind->name) != 0) {
        kind++;
    }
    if (kind == EE_COUNT(of_means)) {
        return "this needs played episodes, and a file of scores vouches only for means; use a "
               "mean, a ratio, or the test \"stratified\", \"permutation\" or \"wilcoxon\"";
    }
    if (rule->column != EE_VALUE_RETURN) {
        return "an arm of scores has only the metric \"return\"; \"columns\" says which of the "
               "file's columns that is";
    }
    if (rule->kind->floor && rule->unit == EE_UNIT_BLOCK &&
        strcmp(file_of(protocol, rule->arm), file_of(protocol, rule->control)) != 0) {
        return "blocks are pairs only where both arms played the same seeds, which scores from "
               "elsewhere did not; use \"unit\": \"world\", or the test \"stratified\" or "
               "\"permutation\"";
    }
    return NULL;
}

ee_status ee_imports_check(const ee_protocol *protocol) {
    if (protocol->study && ee_imported_count(protocol)) {
        return ee_at("study", ee_fail(EE_BAD_INPUT, "agent_unsuited",
                                      "a study plays all its arms, so none can be \"scores\""));
    }
    for (size_t i = 0; i < protocol->claim_count; i++) {
        const ee_claim *claim = &protocol->claims[i];
        for (const ee_requirement *rule = claim->requirements;
             rule < claim->requirements + claim->count; rule++) {
            const bool applies = ee_arm_is_imported(protocol, rule->arm) ||
                                 ee_arm_is_imported(protocol, rule->control);
            if (applies && objection(rule, protocol)) {
                return ee_at("claims", ee_at_index(i, ee_fail(EE_BAD_INPUT, "bad_claim", "%s",
                                                              objection(rule, protocol))));
            }
        }
    }
    EE_AUTO(ee_score_files_free) ee_score_files files = {protocol->base.text};
    return protocol->base.text[0] ? ee_imported_check(&files, protocol) : EE_OK;
}
