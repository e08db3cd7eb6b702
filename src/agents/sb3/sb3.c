#include "agents/sb3/sb3.h"

#include "agents/remote/remote.h"
#include "process/guest.h"

static const char *const algorithms[] = {"A2C",          "DDPG", "DQN",    "PPO",         "SAC",
                                         "TD3",          "ARS",  "CrossQ", "MaskablePPO", "QRDQN",
                                         "RecurrentPPO", "TQC",  "TRPO",   NULL};

static const ee_field fields[] = {{"sb3", EE_FIELD_TEXT, true, .choices = algorithms},
                                  {"interpreter", EE_FIELD_TEXT},
                                  EE_GUEST_FIELDS,
                                  {0}};

static ee_status describe(ee_agent_facts *facts, const json_t *entry) {
    static const ee_field arguments[] = {
        {"deterministic", EE_FIELD_BOOL}, {"frame_stack", EE_FIELD_INT, false, 1, 1000}, {0}};
    if (!json_object_get(entry, "checkpoint")) {
        return ee_fail(EE_BAD_INPUT, "missing_key",
                       "add \"checkpoint\", the file or folder that holds the model");
    }
    EE_TRY(
        ee_at("arguments", ee_fields_check(json_object_get(entry, "arguments"), arguments, NULL)));
    return ee_guest_describe(facts->inputs, entry);
}

ee_status ee_sb3_name_class(json_t *entry) {
    const char *algorithm = ee_json_text(entry, "sb3", "");
    const bool masked = strcmp(algorithm, "MaskablePPO") == 0;
    EE_TRY(ee_json_set(json_object_get(entry, "arguments"), "algorithm", json_string(algorithm)));
    return ee_json_set(entry, "python",
                       json_sprintf("echoexam_hosts.sb3:%s", masked ? "MaskedAgent" : "Agent"));
}

static ee_status open_agent(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    if (ee_json_is(entry, "sb3", "MaskablePPO") && !setup->informed) {
        return ee_fail(EE_BAD_INPUT, "agent_unsuited",
                       "MaskablePPO needs a mask; add \"info\": [\"action_mask\"] to the world");
    }
    return ee_python_agent.open(out, entry, setup);
}

const ee_agent_kind ee_sb3_agent = {
    .key = "sb3",
    .summary = "a checkpoint of Stable-Baselines3 or sb3-contrib, in the sandbox",
    .fields = fields,
    .rules = 1,
    .foreign = true,
    .describe = describe,
    .open = open_agent,
};
