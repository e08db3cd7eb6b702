/* Asking a server for a chat completion, and keeping its answer. */
#include "llm/chat.h"

enum {
    /* With these a reply fits in a receipt, and its text in the next request. */
    REPLY_LIMIT = 1000 * 1000,
    DEPTH_LIMIT = EE_JSON_DEPTH_LIMIT - 4,
    COUNT_LIMIT = 1 << 23,
    NAME_LIMIT = 200
};

json_t *ee_chat_body(const ee_inference *inference) {
    const json_t *asked = inference->request.body;
    json_auto_t *body = NULL;
    if (inference->request.chat) {
        body = json_copy((json_t *)asked);
    } else {
        body = json_pack("{sf sI sO*}", "temperature", ee_json_real(asked, "temperature", 0),
                         "seed", (json_int_t)ee_json_int(asked, "seed", 0), "stop",
                         json_object_get(asked, "stop"));
    }
    json_t *usage =
        ee_json_bool(body, "stream", false) ? json_pack("{sb}", "include_usage", true) : NULL;
    json_auto_t *ours = json_pack("{sO sI so*}", "messages", inference->messages, "max_tokens",
                                  (json_int_t)inference->max_tokens, "stream_options", usage);
    return json_object_update(body, ours) == 0 ? json_incref(body) : NULL;
}

/* A copy whose texts and keys ee_server_text has seen. What lies too deep becomes null. */
static json_t *cleaned(const ee_server *server, json_t *value, int depth) {
    if (json_is_string(value)) {
        return ee_server_text(server, value);
    }
    if (depth > DEPTH_LIMIT) {
        return json_null();
    }
    if (!json_is_object(value) && !json_is_array(value)) {
        return json_incref(value);
    }
    json_auto_t *copy = json_is_object(value) ? json_object() : json_array();
    for (size_t i = 0; i < json_array_size(value); i++) {
        ee_json_append(&copy, cleaned(server, json_array_get(value, i), depth + 1));
    }
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member) {
        json_auto_t *name = json_string(key);
        json_auto_t *clean = name ? ee_server_text(server, name) : NULL;
        if (json_object_set_new(copy, json_string_value(clean),
                                cleaned(server, member, depth + 1))) {
            return NULL;
        }
    }
    return json_incref(copy);
}

/* Some services count a model's reasoning only in the total. */
static ee_status add_usage(json_t *reply, const json_t *usage) {
    const int64_t input = ee_json_int(usage, "prompt_tokens", -1);
    const int64_t written = ee_json_int(usage, "completion_tokens", -1);
    const int64_t total = ee_json_int(usage, "total_tokens", 0);
    if (input < 1 || written < 0 || input > COUNT_LIMIT || written > COUNT_LIMIT ||
        total > COUNT_LIMIT) {
        return ee_json_set(reply, "detail", json_string("usage_missing"));
    }
    EE_TRY(ee_json_set(reply, "input_tokens", json_integer(input)));
    return ee_json_set(reply, "output_tokens",
                       json_integer(total > input + written ? total - input : written));
}

static const char *name_in(const json_t *completion, const char *key) {
    const char *name = ee_json_text(completion, key, "");
    return name[0] && strlen(name) <= NAME_LIMIT ? name : NULL;
}

/* The first text moves out of the choices. The rest of the completion, with its id and its times,
 * goes under "host". */
static ee_status take_apart(json_t **out, json_t *completion, bool chat) {
    json_t *choices = json_object_get(completion, "choices");
    const json_t *first = json_array_get(choices, 0);
    json_t *message = json_object_get(first, "message");
    const bool capped = ee_json_is(first, "finish_reason", "length");
    *out = json_pack("{ss ss ss* ss*}", "outcome", capped ? "length" : "ok", "text",
                     ee_json_text(message, "content", ""), "model", name_in(completion, "model"),
                     "system_fingerprint", name_in(completion, "system_fingerprint"));
    EE_TRY(add_usage(*out, json_object_get(completion, "usage")));
    if (!chat) {
        return EE_OK;
    }
    if (ee_json_text(message, "content", NULL)) {
        EE_TRY(ee_json_set(message, "content", json_string("")));
    }
    EE_TRY(ee_json_set(*out, "choices", json_incref(choices)));
    json_object_del(completion, "choices");
    json_object_del(completion, "model");
    json_object_del(completion, "system_fingerprint");
    return ee_json_set(*out, "host", json_incref(completion));
}

ee_status ee_chat_reply(json_t **out, const ee_response *response, const ee_server *server,
                        const ee_inference *inference) {
    const bool whole = response->status == 200 && !response->fault;
    const bool streamed =
        whole && !response->body && ee_json_bool(inference->request.body, "stream", false);
    json_auto_t *answer = whole ? json_incref(response->body) : NULL;
    if (streamed) {
        EE_TRY(ee_stream_join(&answer, &response->bytes));
    }
    const json_t *first = json_array_get(json_object_get(answer, "choices"), 0);
    if (!json_is_object(json_object_get(first, "message"))) {
        return ee_json_give(
            out, ee_response_failure(response, server, streamed && !answer ? "cut" : "malformed"));
    }
    json_auto_t *completion = cleaned(server, answer, 0);
    if (!completion) {
        return ee_fail_memory();
    }
    if (json_dumpb(completion, NULL, 0, JSON_COMPACT) > REPLY_LIMIT) {
        return ee_json_give(out, ee_response_failure(response, server, "too_large"));
    }
    return take_apart(out, completion, inference->request.chat);
}
