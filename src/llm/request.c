#include "llm/request.h"

enum {
    /* Leaves room in a receipt for the rest of the call. */
    REQUEST_LIMIT = 1000 * 1000,
    MESSAGE_LIMIT = 4096,
    OUTPUT_LIMIT = 32768
};

const ee_field ee_budget_fields[] = {
    {"input_tokens", EE_FIELD_INT, false, 1, 1e6},
    {"output_tokens", EE_FIELD_INT, false, 1, OUTPUT_LIMIT},
    {"episode_tokens", EE_FIELD_INT, false, 1, 1e10},
    {"episode_calls", EE_FIELD_INT, false, 1, 1e6},
    {"seconds", EE_FIELD_REAL, false, 0.001, 86400},
    {"script", EE_FIELD_TEXTS},
    {0},
};

static const char *const ROLES[] = {"system", "user", "assistant", NULL};

static const ee_field MESSAGE_FIELDS[] = {
    {"role", EE_FIELD_TEXT, true, .choices = ROLES},
    {"content", EE_FIELD_TEXT, true},
    {"block", EE_FIELD_INT, false, 0, 1e15},
    {0},
};

static const ee_field REQUEST_FIELDS[] = {
    {"messages", EE_FIELD_LIST, true, .fields = MESSAGE_FIELDS},
    {"max_tokens", EE_FIELD_INT, false, 1, 1e15},
    {"temperature", EE_FIELD_REAL, false, 0, 100},
    /* The server takes 2^32 - 1 to mean a random seed. */
    {"seed", EE_FIELD_INT, false, 0, UINT32_MAX - 1.0},
    {"stop", EE_FIELD_TEXTS},
    {"grammar", EE_FIELD_TEXT},
    {"schema", EE_FIELD_OBJECT},
    {0},
};

ee_budget ee_budget_of(const json_t *object) {
    return (ee_budget){
        .input_tokens = ee_json_int(object, "input_tokens", 3000),
        .output_tokens = ee_json_int(object, "output_tokens", 512),
        .episode_tokens = ee_json_int(object, "episode_tokens", 5000),
        .episode_calls = ee_json_int(object, "episode_calls", 100),
        .seconds = ee_json_real(object, "seconds", 240),
    };
}

json_t *ee_budget_json(const ee_budget *budget) {
    return json_pack("{sI sI sI sI so}", "input_tokens", (json_int_t)budget->input_tokens,
                     "output_tokens", (json_int_t)budget->output_tokens, "episode_tokens",
                     (json_int_t)budget->episode_tokens, "episode_calls",
                     (json_int_t)budget->episode_calls, "seconds", ee_json_number(budget->seconds));
}

ee_status ee_request_check(const json_t *request) {
    EE_TRY(ee_fields_check(request, REQUEST_FIELDS, NULL));
    const json_t *messages = json_object_get(request, "messages");
    const size_t size = json_dumpb(request, NULL, 0, JSON_COMPACT);
    if (size > REQUEST_LIMIT || json_array_size(messages) > MESSAGE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "request_too_large",
                       "it has %zu bytes and %zu messages; the limits are %d and %d", size,
                       json_array_size(messages), REQUEST_LIMIT, MESSAGE_LIMIT);
    }
    if (json_object_get(request, "grammar") && json_object_get(request, "schema")) {
        return ee_fail(EE_BAD_INPUT, "conflicting_keys", "give a grammar or a schema, not both");
    }
    for (size_t i = 0; i < json_array_size(messages); i++) {
        if (!json_object_get(json_array_get(messages, i), "block")) {
            return EE_OK;
        }
    }
    return ee_at("messages", ee_fail(EE_BAD_INPUT, "request_empty",
                                     "give at least one message with no \"block\", to be kept"));
}

int64_t ee_request_max_tokens(const json_t *request, const ee_budget *budget) {
    const int64_t asked = ee_json_int(request, "max_tokens", budget->output_tokens);
    return asked < budget->output_tokens ? asked : budget->output_tokens;
}

static int64_t block_at(const json_t *messages, size_t index) {
    return ee_json_int(json_array_get(messages, index), "block", -1);
}

static bool starts_block(const json_t *messages, size_t index) {
    const int64_t block = block_at(messages, index);
    return block >= 0 && (index == 0 || block != block_at(messages, index - 1));
}

size_t ee_request_block_count(const json_t *request) {
    const json_t *messages = json_object_get(request, "messages");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        count += starts_block(messages, i);
    }
    return count;
}

json_t *ee_request_messages(const json_t *request, size_t dropped) {
    const json_t *messages = json_object_get(request, "messages");
    json_auto_t *kept = json_array();
    size_t blocks = 0;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        blocks += starts_block(messages, i);
        if ((block_at(messages, i) < 0 || blocks > dropped) &&
            ee_json_push(kept, json_pack("{sO sO}", "role", json_object_get(message, "role"),
                                         "content", json_object_get(message, "content")))) {
            return NULL;
        }
    }
    return json_incref(kept);
}
