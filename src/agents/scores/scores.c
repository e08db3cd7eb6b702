#include "agents/scores/scores.h"

#include "base/text.h"
#include "evidence/score_file.h"
#include "process/declared.h"

static const ee_field fields[] = {
    {"scores", EE_FIELD_TEXT, true},
    {"arm", EE_FIELD_TEXT},
    {"columns", EE_FIELD_OBJECT, .fields = ee_score_column_fields},
    {0},
};

static ee_status describe(ee_agent_facts *facts, const json_t *entry) {
    const char *path = ee_json_text(entry, "scores", "");
    if (path[0] == '/' || ee_declared_is_secret(path)) {
        return ee_at("scores",
                     ee_fail(EE_BAD_INPUT, "bad_path",
                             "an audit needs the scores, and a result keeps only the hash of a "
                             "file with an absolute path or a name that suggests keys; copy or "
                             "link it beside the protocol, under a plain name"));
    }
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)entry, key, value) {
        if (!strstr(" scores arm columns replicates note ", ee_phrase_of(" %s ", key).text)) {
            return ee_at(key, ee_fail(EE_BAD_INPUT, "agent_unsuited",
                                      "an arm of scores is not played; remove this"));
        }
    }
    return ee_at("scores", ee_inputs_add(facts->inputs, path));
}

const ee_agent_kind ee_scores_agent = {
    .key = "scores",
    .fields = fields,
    .rules = 1,
    .describe = describe,
};
