#include "llm/request.h"

enum {
    /* Leaves room in a receipt for the rest of the call. */
    REQUEST_LIMIT = 1000 * 1000,
    MESSAGE_LIMIT = 4096,
    OUTPUT_LIMIT = 131072,
    ESTIMATE_LIMIT = 1 << 23, /* past any budget, and within what a receipt may say */
    IMAGE_TOKENS = 1000       /* servers count from some 80 to some 3,000 */
};

const ee_field ee_budget_fields[] = {
    {"input_tokens", EE_FIELD_INT, false, 1, 1e6},
    {"output_tokens", EE_FIELD_INT, false, 1, OUTPUT_LIMIT},
    {"episode_tokens", EE_FIELD_INT, false, 1, 1e10},
    {"episode_calls", EE_FIELD_INT, false, 1, 1e6},
    {"seconds", EE_FIELD_REAL, false, 0.001, 86400},
    {"trim", EE_FIELD_INT, false, 1, 1e6},
    {"provider", EE_FIELD_TEXT},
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
    {"fallback_schema", EE_FIELD_OBJECT},
    {0},
};

ee_budget ee_budget_of(const json_t *object, bool roomy) {
    return (ee_budget){
        .input_tokens = ee_json_int(object, "input_tokens", roomy ? 100000 : 3000),
        .output_tokens = ee_json_int(object, "output_tokens", roomy ? 4096 : 512),
        .episode_tokens = ee_json_int(object, "episode_tokens", roomy ? 5000000 : 5000),
        .episode_calls = ee_json_int(object, "episode_calls", roomy ? 1000 : 100),
        .seconds = ee_json_real(object, "seconds", roomy ? 600 : 240),
        .trim = ee_json_int(object, "trim", 0),
    };
}

json_t *ee_budget_json(const ee_budget *budget) {
    return json_pack("{sI sI sI sI so so*}", "input_tokens", (json_int_t)budget->input_tokens,
                     "output_tokens", (json_int_t)budget->output_tokens, "episode_tokens",
                     (json_int_t)budget->episode_tokens, "episode_calls",
                     (json_int_t)budget->episode_calls, "seconds", ee_json_number(budget->seconds),
                     "trim", budget->trim ? json_integer(budget->trim) : NULL);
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

int64_t ee_request_choices(ee_request request) {
    const int64_t count = ee_json_int(request.body, "n", 1);
    return count >= 1 && count <= MESSAGE_LIMIT ? count : 1;
}

int64_t ee_request_max_tokens(ee_request request, const ee_budget *budget) {
    const int64_t asked = ee_json_int(request.body, "max_tokens", budget->output_tokens);
    return asked < budget->output_tokens ? asked : budget->output_tokens;
}

/* A client seldom says how much it needs, so an estimated call gets what the episode has left. */
int64_t ee_request_room(ee_request request, const ee_budget *budget, int64_t left) {
    left -=
        request.estimated ? ee_request_choices(request) : ee_request_max_tokens(request, budget);
    return left < budget->input_tokens ? left : budget->input_tokens;
}

int64_t ee_request_reservation(ee_request request, const ee_budget *budget, int64_t left,
                               int64_t prompt_tokens) {
    if (prompt_tokens > ee_request_room(request, budget, left)) {
        return 0;
    }
    const int64_t choices = ee_request_choices(request);
    const int64_t affordable = (left - prompt_tokens) / choices;
    const int64_t most = ee_request_max_tokens(request, budget);
    return prompt_tokens + choices * (most < affordable ? most : affordable);
}

static bool starts_block(ee_request request, const json_t *messages, size_t index) {
    const json_t *message = json_array_get(messages, index);
    if (request.chat) {
        return ee_json_is(message, "role", "assistant");
    }
    const int64_t block = ee_json_int(message, "block", -1);
    return block >= 0 && block != ee_json_int(json_array_get(messages, index - 1), "block", -1);
}

size_t ee_request_block_count(ee_request request, const ee_budget *budget) {
    const json_t *messages = json_object_get(request.body, "messages");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        count += starts_block(request, messages, i);
    }
    if (request.chat) {
        return budget->trim && count ? count - 1 : 0;
    }
    return count;
}

/* `blocks` have started so far. What a chat has before the first, such as its task, is kept. */
static bool is_kept(ee_request request, const json_t *message, size_t blocks, size_t dropped) {
    if (request.chat) {
        return !blocks || blocks > dropped || ee_json_is(message, "role", "system") ||
               ee_json_is(message, "role", "developer");
    }
    return blocks > dropped || !json_object_get(message, "block");
}

json_t *ee_request_messages(ee_request request, size_t dropped) {
    const json_t *messages = json_object_get(request.body, "messages");
    json_t *kept = json_array();
    size_t blocks = 0;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        json_t *message = json_array_get(messages, i);
        blocks += starts_block(request, messages, i);
        if (!is_kept(request, message, blocks, dropped)) {
            continue;
        }
        json_t *sent = request.chat ? json_incref(message)
                                    : json_pack("{sO sO}", "role", json_object_get(message, "role"),
                                                "content", json_object_get(message, "content"));
        ee_json_append(&kept, sent);
    }
    return kept;
}

static size_t bytes_in(const json_t *value) {
    size_t bytes = json_string_length(value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        bytes += bytes_in(json_array_get(value, i));
    }
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member) {
        const bool image = strcmp(key, "image_url") == 0;
        bytes += image ? (size_t)IMAGE_TOKENS * EE_TOKEN_BYTES : strlen(key) + bytes_in(member);
    }
    return bytes;
}

int64_t ee_request_estimate(ee_request request, const json_t *messages) {
    const size_t bytes = bytes_in(messages) + bytes_in(json_object_get(request.body, "tools")) +
                         bytes_in(json_object_get(request.body, "functions"));
    return bytes / EE_TOKEN_BYTES < ESTIMATE_LIMIT ? (int64_t)(bytes / EE_TOKEN_BYTES + 1)
                                                   : ESTIMATE_LIMIT;
}
