#include "agents/memories.h"

#include "agents/explorer/explorer.h"
#include "agents/learner/learner.h"
#include "agents/relational/relational.h"
#include "base/files.h"

ee_status ee_memory_load(ee_memory **out, const char *path) {
    *out = NULL;
    if (!ee_path_has_extension(path, "json")) {
        return ee_explorer_agent.open_memory(out, path);
    }
    json_auto_t *document = NULL;
    EE_TRY(ee_json_load(&document, path, EE_LEARNER_FILE_LIMIT));
    const bool learners = ee_json_is(document, "memory", ee_learner_agent.id);
    return (learners ? &ee_learner_agent : &ee_relational_agent)->open_memory(out, path);
}

ee_status ee_memory_save(const ee_memory *memory, const char *path) {
    EE_AUTO(ee_buffer_free) ee_buffer bytes = {0};
    EE_TRY(memory->methods->write_as(memory, &bytes, path));
    return ee_file_write(path, ee_buffer_string(&bytes), bytes.size, EE_WRITE_SYNC);
}

ee_status ee_memory_merge(ee_memory *memory, const ee_memory *more) {
    if (memory->methods != more->methods) {
        return ee_fail(EE_BAD_INPUT, "memory_kind",
                       "a %s memory and a %s one cannot be merged; name one kind only",
                       memory->methods->name, more->methods->name);
    }
    return memory->methods->merge(memory, more);
}

ee_status ee_memory_summary(json_t **out, const ee_memory *memory, bool with_rules) {
    const ee_digest head = memory->methods->head(memory);
    json_auto_t *summary =
        json_pack("{s:s, s:o}", "memory", memory->methods->name, "head", ee_json_hex(&head));
    json_auto_t *rules = with_rules ? json_array() : NULL;
    EE_TRY(memory->methods->describe(memory, summary, rules));
    if (with_rules) {
        EE_TRY(ee_json_set(summary, "rules", json_incref(rules)));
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
