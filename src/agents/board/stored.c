#include "agents/board/stored.h"

#include "base/files.h"

const char *const ee_outcome_phrases[] = {
    "it lets you pass",  "nothing happens", "it is to be avoided", "it is the goal",
    "it can be carried", "it opens",        "not enough evidence",
};

ee_status ee_stored_check(const json_t *object, const ee_field *fields) {
    if (!json_is_object(object)) {
        return ee_fail(EE_BAD_INPUT, "wrong_type", "this must be an object in { }");
    }
    if (json_object_get(object, "note")) {
        return ee_fail(EE_BAD_INPUT, "unknown_key", "a memory file holds no \"note\"; remove it");
    }
    return ee_fields_check(object, fields, NULL);
}

ee_status ee_stored_check_digest(const json_t *object, const char *key, const ee_digest *digest,
                                 const char *code) {

    if (ee_json_is_digest(object, key, digest)) {
        return EE_OK;
    }
    return ee_at(key, ee_fail(EE_BAD_EVIDENCE, code,
                              "this should be %s, so the memory was changed after it was saved; "
                              "get a fresh copy",
                              ee_digest_hex(digest).text));
}

ee_status ee_stored_write_json(const ee_memory *memory, ee_buffer *out, const char *path) {
    if (!ee_path_has_extension(path, "json")) {
        return ee_fail(EE_BAD_INPUT, "memory_kind",
                       "%s does not name a format of this memory; end it in .json", path);
    }
    return memory->methods->write(memory, out);
}

json_t *ee_count_json(const ee_count *count) {
    json_auto_t *outcomes = json_object();
    for (int outcome = 0; outcome < EE_OUTCOME_COUNT; outcome++) {
        if (count->outcomes[outcome] && ee_json_set(outcomes, ee_outcome_names[outcome],
                                                    json_integer(count->outcomes[outcome]))) {
            return NULL;
        }
    }
    return json_incref(outcomes);
}

ee_status ee_rules_add(json_t *rules, ee_act act, const char *thing, const char *verdict,
                       const ee_count *count) {
    static const char *const verbs[EE_ACT_COUNT] = {"Entering", "Picking up", "Toggling"};
    json_t *words = json_sprintf("%s %s: %s", verbs[act], thing, verdict);
    return ee_json_push(rules,
                        json_pack("{s:o, s:o}", "rule", words, "evidence", ee_count_json(count)));
}
